# Debian's Lmod cannot be installed beside Environment Modules.
name: ranksight-lmod
channels:
  - conda-forge
  - nodefaults
dependencies:
  - lmod
