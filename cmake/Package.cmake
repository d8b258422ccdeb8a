# The files by which other builds find gpupp, the installation, and the Debian package. Every path
# in them is relative, so an installation can be moved.

function(gpupp_write_pkg_config backend name)
    file(STRINGS "${gpupp_lib_dir}/libgpupp-${backend}.libs" vendor_flags)
    configure_file(cmake/gpupp.pc.in lib/pkgconfig/${name}.pc @ONLY)
endfunction()

foreach(backend IN LISTS gpupp_backends)
    gpupp_write_pkg_config(${backend} gpupp-${backend})
endforeach()
list(GET gpupp_backends 0 first_backend)
gpupp_write_pkg_config(${first_backend} gpupp)

# GNU make looks for included files in include/.
configure_file(cmake/gpupp.mk include/gpupp.mk COPYONLY)

include(CMakePackageConfigHelpers)
configure_file(cmake/gpuppConfig.cmake lib/cmake/gpupp/gpuppConfig.cmake COPYONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/lib/cmake/gpupp/gpuppConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion)
include("${PROJECT_BINARY_DIR}/lib/cmake/gpupp/gpuppConfig.cmake")

if(NOT GPUPP_INSTALL)
    return()
endif()

get_property(libraries GLOBAL PROPERTY gpupp_shipped_libraries)
install(TARGETS gpupp gpupp-cc DESTINATION bin)
install(TARGETS ${libraries} DESTINATION lib/gpupp)
install(DIRECTORY "${gpupp_lib_dir}/" DESTINATION lib/gpupp
        FILES_MATCHING PATTERN *.libs PATTERN *.list PATTERN *.release
        PATTERN include EXCLUDE)
install(DIRECTORY include/ "${PROJECT_BINARY_DIR}/include/" DESTINATION include)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/pkgconfig" "${PROJECT_BINARY_DIR}/lib/cmake"
        DESTINATION lib)

# gpupp-cc adds this folder to every compilation, so it shows gpupp's headers and no others.
set(links "${PROJECT_BINARY_DIR}/header-links")
file(MAKE_DIRECTORY "${links}")
foreach(name gpupp gpupp.h)
    file(CREATE_LINK ../../../include/${name} "${links}/${name}" SYMBOLIC)
endforeach()
install(DIRECTORY "${links}/" DESTINATION lib/gpupp/include)

foreach(section 1 3 7)
    install(DIRECTORY man/ DESTINATION share/man/man${section} FILES_MATCHING PATTERN *.${section})
endforeach()
install(FILES LICENSE DESTINATION share/doc/gpupp RENAME copyright)
install(DIRECTORY docs samples DESTINATION share/doc/gpupp PATTERN run EXCLUDE PATTERN .* EXCLUDE)

string(REGEX MATCH "^[0-9]+" clang "${Libclang_VERSION}")
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gpupp developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang1-${clang}, libclang-common-${clang}-dev, g++, binutils")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS nvidia-cuda-toolkit)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "gpupp turns C loops that are marked with a pragma into GPU kernels. Its\n"
    "gpupp-cc stands in for cc in an existing build.")
string(REPLACE ";" "" CPACK_DEBIAN_PACKAGE_DESCRIPTION "${CPACK_DEBIAN_PACKAGE_DESCRIPTION}")
include(CPack)
