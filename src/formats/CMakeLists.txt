ranksight_folder(USES read read/chrome read/gasnet read/hpctoolkit read/mpe read/mpigraph read/nsight read/otf2 read/paraver read/recording read/rocprof)
