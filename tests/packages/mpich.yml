# An MPI that runs on glibc 2.28. Its mpicc_abi is of neither family, and so stands for a site's own MPI.
name: ranksight-mpich
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpich=5
