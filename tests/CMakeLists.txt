# Tests are found by where they lie; README.md in this folder lists the kinds.

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(Check QUIET IMPORTED_TARGET check)
endif()
find_package(Python3 3.9 QUIET)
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

option(GPUPP_TEST_REQUIRE_CUDA "Fail the tests scripts/cuda_* where they would be skipped" OFF)

# Runs harness/RUNNER on each file that matches `pattern`.
function(add_file_tests pattern runner)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${pattern})
    foreach(file IN LISTS files)
        string(REGEX REPLACE "\\.[a-z]+$" "" name "${file}")
        add_test(NAME ${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                 COMMAND Python3::Interpreter -B harness/${runner} ${ARGN} ${file})
        set_tests_properties(${name} PROPERTIES TIMEOUT 900)
        if(NOT (GPUPP_TEST_REQUIRE_CUDA AND name MATCHES "^scripts/cuda_"))
            set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
        endif()
    endforeach()
endfunction()

add_file_tests(diagnostics/*.c diagnostics.py $<TARGET_FILE:gpupp>)
add_file_tests(golden/*.c golden.py --bin "${gpupp_bin_dir}")
add_file_tests(programs/*/*.c programs.py --bin "${gpupp_bin_dir}")
add_file_tests("scripts/*.sh;scripts/*.py" script.py "${PROJECT_BINARY_DIR}")

# The compiler itself under AddressSanitizer and UBSan, on all the faulty input.
option(GPUPP_TEST_SANITIZED "Also test a gpupp that is built with sanitizers" OFF)
if(GPUPP_TEST_SANITIZED)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    gpupp_add_compiler_library(gpupp_compiler_sanitized)
    target_compile_options(gpupp_compiler_sanitized PUBLIC ${sanitizers} -O0 -g1)
    add_executable(gpupp_sanitized ../src/driver/main.c)
    target_link_libraries(gpupp_sanitized PRIVATE gpupp_compiler_sanitized ${sanitizers})
    set_target_properties(gpupp_sanitized PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${gpupp_bin_dir}")
    file(GLOB files CONFIGURE_DEPENDS diagnostics/*.c)
    add_test(NAME sanitized/diagnostics COMMAND Python3::Interpreter -B
             "${CMAKE_CURRENT_SOURCE_DIR}/harness/diagnostics.py" $<TARGET_FILE:gpupp_sanitized>
             ${files})
endif()
