# Each layer depends only on those above it.
ranksight_layer(base PUBLIC fmt::fmt tsl::robin_map
                PRIVATE TBB::tbb ZLIB::ZLIB LibArchive::LibArchive PkgConfig::highway PkgConfig::utf8proc PkgConfig::xxhash)
set_source_files_properties(base/byte_marks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

ranksight_layer(model PUBLIC ranksight_base)

ranksight_layer(read PUBLIC ranksight_model)

ranksight_layer(formats PUBLIC ranksight_read)
# One line for each format:
ranksight_format(chrome simdjson::simdjson)
ranksight_format(gasnet)
ranksight_format(hpctoolkit EXPAT::EXPAT)
ranksight_format(mpe)
ranksight_format(mpigraph)
ranksight_format(otf2 ranksight_libotf2)
ranksight_format(paraver)
ranksight_format(recording $<TARGET_NAME_IF_EXISTS:PkgConfig::libdw>)
target_compile_definitions(ranksight_read_recording PRIVATE RANKSIGHT_HAS_LIBDW=$<TARGET_EXISTS:PkgConfig::libdw>)

if(RANKSIGHT_HAS_OTF2)
  ranksight_layer(read/otf2/archive PUBLIC ranksight_read PRIVATE ranksight_libotf2)
  target_link_libraries(ranksight_read_otf2 PRIVATE ranksight_read_otf2_archive)
endif()

ranksight_layer(align PUBLIC ranksight_model)

ranksight_layer(store PUBLIC ranksight_align PRIVATE PkgConfig::zstd)

ranksight_layer(analysis PUBLIC ranksight_store PRIVATE PkgConfig::pcre2)

ranksight_layer(inspect PUBLIC ranksight_analysis)

ranksight_layer(verdict PUBLIC ranksight_analysis)

ranksight_layer(render PUBLIC ranksight_model PRIVATE PkgConfig::png)
ranksight_embed(ranksight_render render/html_assets.hpp html_style render/html.css)
ranksight_embed(ranksight_render render/html_assets.hpp html_script render/html.js)
ranksight_embed(ranksight_render render/html_assets.hpp heat_map_script render/heat_map.js)

ranksight_layer(export PUBLIC ranksight_analysis ranksight_render PRIVATE ranksight_libotf2 PkgConfig::sqlite)

ranksight_layer(guard PUBLIC ranksight_formats ranksight_store)

ranksight_layer(views PUBLIC ranksight_verdict ranksight_render)

ranksight_layer(serve PUBLIC ranksight_views ranksight_inspect PRIVATE PkgConfig::microhttpd PkgConfig::zstd)
ranksight_embed(ranksight_serve serve/viewer_assets.hpp viewer_script ../web/dist/viewer.js)
ranksight_embed(ranksight_serve serve/viewer_assets.hpp viewer_style ../web/dist/viewer.css)

ranksight_layer(cli PUBLIC ranksight_guard ranksight_export ranksight_serve PRIVATE CLI11::CLI11)
target_compile_definitions(ranksight_cli PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(cli/arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
ranksight_program(ranksight cli/main.cpp ranksight_cli bin)

if(TARGET ranksight_mpi)
  add_executable(ranksight-mpi mpi/main.cpp mpi/mpi_transport.cpp)
  target_link_libraries(ranksight-mpi PRIVATE ranksight_cli ranksight_mpi)
  install(TARGETS ranksight-mpi DESTINATION bin)
endif()

set(manual ${PROJECT_BINARY_DIR}/manual)
add_executable(write_manual cli/manual_main.cpp)
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${manual})
target_link_libraries(write_manual PRIVATE ranksight_cli)
target_compile_definitions(write_manual PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
add_custom_command(TARGET write_manual POST_BUILD COMMAND write_manual ${manual})
install(DIRECTORY ${manual}/ DESTINATION share/man/man1 FILES_MATCHING PATTERN "*.1")
install(FILES ${manual}/ranksight.bash DESTINATION share/bash-completion/completions RENAME ranksight)

# Users put these on their path by choice, since today's hpcviewer starts an unrelated hpcserver.
set(stand_ins libexec/ranksight)

ranksight_layer(compat/gasnet_trace PUBLIC ranksight_guard ranksight_analysis ranksight_render)
ranksight_program(gasnet_trace compat/gasnet_trace/gasnet_main.cpp ranksight_compat_gasnet_trace ${stand_ins})
ranksight_program(upc_trace compat/gasnet_trace/upc_main.cpp ranksight_compat_gasnet_trace ${stand_ins})

ranksight_layer(compat/crunch_mpigraph PUBLIC ranksight_guard ranksight_views)
ranksight_program(crunch_mpiGraph compat/crunch_mpigraph/main.cpp ranksight_compat_crunch_mpigraph ${stand_ins})

ranksight_layer(compat/hpcserver PUBLIC ranksight_read_hpctoolkit ranksight_analysis ranksight_render)
ranksight_program(hpcserver compat/hpcserver/main.cpp ranksight_compat_hpcserver ${stand_ins})
target_compile_definitions(hpcserver PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
