"""Builds ranksight for glibc 2.28, and packs it with all the libraries that it needs."""

import argparse
import re
import shutil
from pathlib import Path

from .bundle import bundle_libraries, check_glibc, seal_timers
from .licences import write_licences
from .toolchain import Toolchain, ready_toolchain

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"[\d.]+", (ROOT / "cmake/version.cmake").read_text())[0]


def install(toolchain: Toolchain, build: Path, tree: Path, jobs: int) -> None:
    toolchain.run("cmake", "-S", ROOT, "-B", build, "-GNinja", f"--toolchain={ROOT}/cmake/conda.cmake",
                  "-DRANKSIGHT_PORTABLE=ON", "-DRANKSIGHT_TESTS=OFF", "-DRANKSIGHT_BATCH=0")
    toolchain.run("cmake", "--build", build, "--parallel", str(jobs))
    shutil.rmtree(tree, ignore_errors=True)
    toolchain.run("cmake", "--install", build, "--prefix", tree, "--strip")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m portable", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the tarball is left in its folder `packages`")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    toolchain = ready_toolchain(arguments.jobs)
    work = arguments.build.resolve() / "portable"
    tree = work / f"ranksight-{VERSION}-Linux"
    print("package: building for the tarball", flush=True)
    install(toolchain, work / toolchain.prefix.name, tree, arguments.jobs)
    for library in sorted((tree / "lib").glob("*.a")):
        seal_timers(toolchain, library)
    write_licences(toolchain, bundle_libraries(toolchain, tree), tree / "share/doc/ranksight/bundled")
    check_glibc(toolchain, tree)

    tarball = arguments.build / "packages" / f"{tree.name}.tar.gz"
    tarball.parent.mkdir(exist_ok=True)
    toolchain.run("tar", "--create", "--gzip", "--owner=0", "--group=0", "--numeric-owner", "--mode=go+rX,go-w",
                  "--file", tarball.resolve(), tree.name, cwd=work)
    print(f"package: made {tarball}")


main()
