ranksight_folder(USES read read/chrome read/flight_recorder read/gasnet read/hpctoolkit read/mpe read/mpigraph
  read/nsight read/otf2 read/paraver read/perfetto read/recording read/rocprof)
