# Tests are found by where they lie; README.md in this folder lists the kinds.

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(Check QUIET IMPORTED_TARGET check)
endif()
find_package(Python3 3.8 QUIET)
if(NOT Check_FOUND OR NOT Python3_FOUND)
    message(STATUS "gpupp: no tests, for want of Check, pkg-config or Python 3; see tests/run")
    return()
endif()

add_library(gpupp_check_main OBJECT harness/check_main.c)
target_link_libraries(gpupp_check_main PUBLIC PkgConfig::Check m)

# Each FOLDER/NAME_test.c is a program. The folder's other C files are shared among them.
function(add_unit_tests folder prefix)
    file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.c)
    file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER support EXCLUDE REGEX "_test\\.c$")
    set(libraries ${ARGN})
    if(support)
        add_library(${prefix}test_support STATIC ${support})
        target_link_libraries(${prefix}test_support PUBLIC PkgConfig::Check ${libraries})
        list(PREPEND libraries ${prefix}test_support)
    endif()
    foreach(source IN LISTS tests)
        get_filename_component(name "${source}" NAME_WE)
        add_executable(${prefix}${name} "${source}")
        target_link_libraries(${prefix}${name} PRIVATE gpupp_check_main ${libraries})
        add_test(NAME ${folder}/${name} COMMAND ${prefix}${name})
    endforeach()
endfunction()

# An ordinary archive, so that a test links only the parts that it uses.
add_library(gpupp_test_runtime STATIC)
target_link_libraries(gpupp_test_runtime PUBLIC gpupp_core $<TARGET_NAME_IF_EXISTS:gpupp_backend_emu>)

add_unit_tests(unit "" gpupp_compiler)
add_unit_tests(unit/runtime runtime_ gpupp_test_runtime c $<TARGET_NAME_IF_EXISTS:gpupp_tracker>)
