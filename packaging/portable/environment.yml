# What the portable tarball is built with, and what it bundles. The sysroot sets the oldest glibc that it runs on.
name: ranksight-portable
channels:
  - conda-forge
  - nodefaults
dependencies:
  - sysroot_linux-64=2.28
  - gxx=13
  - gfortran=13
  - binutils
  - cmake
  - ninja
  - make
  - patchelf
  - pkg-config
  - cli11
  - elfutils
  - expat
  - fmt
  - isa-l
  - libarchive=*=lgpl*  # the other build brings a library under the GPL
  - libhwy
  - liblzma-devel
  - libmicrohttpd
  - libpng
  - libsqlite
  - libutf8proc
  - pcre2
  - simdjson
  - tbb-devel
  - tsl_robin_map
  - xxhash
  - zlib
  - zstd
