"""What `pip install` calls (PEP 517). It needs no other package, since many clusters cannot reach an index of them."""

import base64
import hashlib
import re
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"[\d.]+", (ROOT / "cmake/version.cmake").read_text())[0]
TAG = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
DESCRIPTION = {
    "METADATA": f"""Metadata-Version: 2.1
Name: ranksight
Version: {VERSION}
Summary: Tells why a parallel job is slow
License: BSD-3-Clause
Requires-Python: >=3.9
Provides-Extra: tables
Requires-Dist: pandas>=1.2; extra == "tables"
""",
    "WHEEL": f"Wheel-Version: 1.0\nGenerator: ranksight\nRoot-Is-Purelib: false\nTag: {TAG}\n",
    "entry_points.txt": "[console_scripts]\nranksight = ranksight.engine:main\n",
}


def fill(tree: Path) -> None:
    """With the package, which holds a whole installation. It builds where `make` does, to reuse its work."""
    prefix = tree / "installation"
    subprocess.run(["make", "install", "BUILD=build", f"PREFIX={prefix}"], cwd=ROOT, check=True)
    (prefix / "lib/python/ranksight").rename(tree / "ranksight")
    prefix.rename(tree / "ranksight/prefix")


def record_line(path: Path, tree: Path) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(path.read_bytes()).digest()).rstrip(b"=").decode()
    return f"{path.relative_to(tree)},sha256={digest},{path.stat().st_size}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    name = f"ranksight-{VERSION}-{TAG}.whl"
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        fill(tree)
        about = tree / f"ranksight-{VERSION}.dist-info"
        about.mkdir()
        shutil.copy(ROOT / "LICENSE", about)
        for file, text in DESCRIPTION.items():
            (about / file).write_text(text)
        files = sorted(path for path in tree.rglob("*") if path.is_file())
        (about / "RECORD").write_text("".join(record_line(path, tree) for path in files) + f"{about.name}/RECORD,,\n")
        with zipfile.ZipFile(Path(wheel_directory) / name, "w", zipfile.ZIP_DEFLATED) as wheel:
            for path in (*files, about / "RECORD"):
                wheel.write(path, path.relative_to(tree))
    return name
