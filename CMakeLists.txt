cmake_minimum_required(VERSION 3.21)
project(gpupp VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Runs annotated C loops on the GPU")

option(GPUPP_WERROR "Treat warnings in gpupp's own code as errors" OFF)
option(GPUPP_TESTS "Build the tests, if Check and Python are installed" ${PROJECT_IS_TOP_LEVEL})
option(GPUPP_INSTALL "Add install rules and packaging" ${PROJECT_IS_TOP_LEVEL})
set(GPUPP_BACKENDS "" CACHE STRING
    "Back ends to build, of cuda;emu;hip;sycl. Empty for all whose compiler is found")

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    add_compile_options(-O2)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
add_compile_definitions(_GNU_SOURCE=)
add_compile_options(-Wall -Wextra $<$<BOOL:${GPUPP_WERROR}>:-Werror>)

# The build tree is laid out like an installation, so the programs work from either.
set(gpupp_bin_dir "${PROJECT_BINARY_DIR}/bin")
set(gpupp_lib_dir "${PROJECT_BINARY_DIR}/lib/gpupp")
file(MAKE_DIRECTORY "${gpupp_lib_dir}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${gpupp_lib_dir}/include" SYMBOLIC)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(cmake/Compiler.cmake)
include(cmake/Runtime.cmake)
include(cmake/Backends.cmake)
include(cmake/Package.cmake)
if(GPUPP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
