"""Untried: no build has been made with this recipe. docs/install.md tells how to use it."""

from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Ranksight(CMakePackage):
    """Tells why a parallel job is slow: which rank, which call, which link."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this file

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("mpi", default=True, description="ranksight-mpi, the recorder, the fabric test and the timers for MPI")
    variant("otf2", default=True, description="Read and write OTF2 archives")

    for tool in ("c", "cxx", "fortran", "cmake@3.25:", "pkgconfig", "cli11", "protozero", "robin-map"):
        depends_on(tool, type="build")
    for library in ("elfutils", "expat", "fmt@9:", "highway", "intel-tbb@2021:", "isa-l", "libmicrohttpd", "libpng",
                    "pcre2", "simdjson@3:", "sqlite", "utf8proc+shared", "xxhash", "zlib-api", "zstd"):
        depends_on(library)
    depends_on("libarchive@3.3.3: compression=bz2lib,lzma,zlib,zstd")
    depends_on("mpi", when="+mpi")
    depends_on("otf2@2.1:", when="+otf2")

    def cmake_args(self) -> list[str]:
        arguments = [self.define_from_variant("RANKSIGHT_MPI", "mpi"),
                     self.define_from_variant("RANKSIGHT_OTF2", "otf2"), self.define("RANKSIGHT_TESTS", False)]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        return arguments
