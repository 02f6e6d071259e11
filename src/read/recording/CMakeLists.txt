ranksight_folder(USES base model probe read LIBRARIES $<TARGET_NAME_IF_EXISTS:PkgConfig::libdw>)
target_compile_definitions(${library} PRIVATE RANKSIGHT_HAS_LIBDW=$<TARGET_EXISTS:PkgConfig::libdw>)
