"""Untried, like the recipe that needs it. Spack has none of its own for this library."""

from spack.package import depends_on, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class RobinMap(CMakePackage):
    """Header-only hash maps and sets for C++."""

    git = "https://github.com/Tessil/robin-map.git"

    license("MIT")
    version("1.4.0", tag="v1.4.0")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
