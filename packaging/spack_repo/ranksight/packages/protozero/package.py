"""Untried, like the recipe that needs it. Spack has none of its own for this library."""

from spack.package import install_tree, license, version
from spack_repo.builtin.build_systems.generic import Package


class Protozero(Package):
    """A header-only decoder and encoder of protocol buffers for C++."""

    git = "https://github.com/mapbox/protozero.git"

    license("BSD-2-Clause")
    version("1.7.1", tag="v1.7.1")

    def install(self, spec, prefix):
        install_tree("include", prefix.include)
