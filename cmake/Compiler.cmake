# The two programs, gpupp and gpupp-cc.

find_package(Libclang 17)
if(NOT Libclang_FOUND)
    message(FATAL_ERROR "gpupp needs libclang 17 or later, with its headers. On Debian or Ubuntu:\n"
                        "  sudo apt-get install libclang-19-dev\n"
                        "If it is installed somewhere unusual, add -DLibclang_ROOT=FOLDER.")
endif()
find_package(Threads REQUIRED)

file(GLOB_RECURSE gpupp_compiler_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")
list(FILTER gpupp_compiler_sources EXCLUDE REGEX "/src/driver/(cc/)?main\\.c$")

# A static library with everything but the two main functions.
function(gpupp_add_compiler_library name)
    add_library(${name} STATIC ${gpupp_compiler_sources})
    target_include_directories(${name} PUBLIC
                               "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
    target_compile_definitions(${name} PUBLIC GPUPP_VERSION="${PROJECT_VERSION}"
                               GPUPP_CLANG_RESOURCE_DIR="${Libclang_RESOURCE_DIR}")
    target_link_libraries(${name} PRIVATE Libclang::Libclang Threads::Threads m)
endfunction()
gpupp_add_compiler_library(gpupp_compiler)

add_executable(gpupp src/driver/main.c)
add_executable(gpupp-cc src/driver/cc/main.c)
foreach(program gpupp gpupp-cc)
    target_link_libraries(${program} PRIVATE gpupp_compiler)
    # $<0:> keeps multi-configuration generators from adding a folder.
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${gpupp_bin_dir}/$<0:>")
    add_executable(gpupp::${program} ALIAS ${program})
endforeach()
set_target_properties(gpupp PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
# gpupp-cc uses nothing of libclang, which would slow down its every start.
target_link_options(gpupp-cc PRIVATE LINKER:--as-needed)
