# The package finds the programs and the timers relative to itself; see `installed` in engine.py.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ranksight/*.py ranksight/py.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()
install(FILES ${files} DESTINATION lib/python/ranksight)
