# The two programs, gpupp and gpupp-cc.

find_package(Libclang 17)
if(NOT Libclang_FOUND)
    message(FATAL_ERROR "gpupp needs libclang 17 or later, with its headers. On Debian or Ubuntu:\n"
                        "  sudo apt-get install libclang-19-dev\n"
                        "If it is installed somewhere unusual, add -DLibclang_ROOT=FOLDER.")
endif()
find_package(Threads REQUIRED)

file(GLOB_RECURSE gpupp_compiler_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")
list(FILTER gpupp_compiler_sources EXCLUDE REGEX "/src/driver/[a-z_]*main\\.c$")

# A static library NAME with everything but the two main functions.
function(gpupp_add_compiler_library name)
    add_library(${name} STATIC ${ARGN} ${gpupp_compiler_sources})
    target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
    target_link_libraries(${name} PRIVATE Libclang::Libclang Threads::Threads m)
endfunction()
gpupp_add_compiler_library(gpupp_compiler)
