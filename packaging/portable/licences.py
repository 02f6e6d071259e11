"""Which conda package a bundled file comes from, and under what terms."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from .toolchain import Toolchain

# Headers and static libraries, which are compiled into the programs.
BUILT_IN = ("cli11", "tsl_robin_map", "libgcc", "libstdcxx")
PUBLIC_DOMAIN = "blessing"  # as SQLite's terms are called


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    unpacked: Path
    files: frozenset[str]


def installed_packages(toolchain: Toolchain) -> list[Package]:
    records = [json.loads(path.read_text()) for path in sorted((toolchain.prefix / "conda-meta").glob("*.json"))]
    return [Package(one["name"], one["version"], one["license"], Path(one["extracted_package_dir"]),
                    frozenset(one["files"])) for one in records]


def copy_terms(package: Package, folder: Path) -> None:
    """With the recipe, which says where the source is and holds the patches to it."""
    texts = [path for pattern in ("info/licenses/**/*", "share/licenses/**/*")
             for path in package.unpacked.glob(pattern) if path.is_file()]
    if not texts and package.licence != PUBLIC_DOMAIN:
        raise SystemExit(f"package: {package.name} comes without the text of its licence.")
    folder.mkdir(parents=True)
    for number, text in enumerate(sorted(texts)):
        shutil.copy(text, folder / (f"{text.name}.{number}" if (folder / text.name).exists() else text.name))
    shutil.copytree(package.unpacked / "info/recipe", folder / "recipe")


def write_licences(toolchain: Toolchain, bundled: dict[str, Package], folder: Path) -> None:
    used = [one for one in installed_packages(toolchain) if one in bundled.values() or one.name in BUILT_IN]
    for package in used:
        copy_terms(package, folder / package.name)
    for text in toolchain.debians_licences.iterdir():
        (folder / text.name).mkdir()
        shutil.copy(text, folder / text.name / "COPYING")
    rows = [f"| {one.name} | {one.version} | {one.licence} | "
            f"{', '.join(sorted(name for name in bundled if bundled[name] == one))} |" for one in used]
    (folder / "README.md").write_text("\n".join([
        "# What this package bundles", "",
        "Each folder here has the licence of one library. OTF2 and protozero are from Debian's source, and are",
        "compiled in. The others are conda-forge's builds, whose `recipe` says where their source is. The shared",
        "libraries are in `lib/ranksight/bundled`. They are stripped, and have other names and search paths than",
        "usual, but are otherwise unchanged. You may replace them.", "",
        "| Package | Version | Licence | Files |", "|---|---|---|---|", *rows, ""]))
