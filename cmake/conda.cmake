# The toolchain file of scripts/conda.sh. The system's libraries do not mix with conda's compilers.
list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
set(CMAKE_SYSTEM_IGNORE_PREFIX_PATH / /usr /usr/local)
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")
