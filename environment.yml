# What the build and the tests need, for machines where packages cannot be installed. scripts/setup.sh makes it.
# conda-forge has no libotf2, protozero or Chromium.
name: ranksight
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - fortran-compiler
  - binutils
  - cmake
  - ninja
  - make
  - pkg-config
  - cli11
  - fmt
  - tbb-devel
  - libhwy
  - tsl_robin_map
  - zlib
  - isa-l
  - libarchive
  - libutf8proc
  - xxhash
  - zstd
  - pcre2
  - libpng
  - simdjson
  - expat
  - elfutils
  - liblzma-devel  # which libdw.pc requires
  - libmicrohttpd
  - sqlite
  - mpich
  - gtest
  - python
  - pandas
  - pytest
  - pytest-xdist
  - time
