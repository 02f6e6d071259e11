# As in the source tree, so that the manual's links hold.
install(DIRECTORY docs examples DESTINATION share/doc/ranksight USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/ranksight)
install(FILES packaging/modulefile DESTINATION share/modulefiles RENAME ranksight)

# The tarball is made by packaging/portable.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ranksight project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tells why a parallel job is slow: which rank, which call, which link")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
