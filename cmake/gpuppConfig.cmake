# find_package(gpupp) and FetchContent both give this function:
#
#   gpupp_enable(TARGET [BACKEND cuda|emu|hip|sycl] [GPU_ARCH sm_90...] [WITH other.c...])
#
# It compiles the target's C files through gpupp-cc, with the project's own compiler and flags, and
# links the runtime. The back end defaults to GPUPP_BACKEND, from CMake or the environment, or else
# to cuda. It needs a Makefile or Ninja generator.

cmake_policy(VERSION 3.21)
get_filename_component(_gpupp_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY gpupp_prefix "${_gpupp_prefix}")
unset(_gpupp_prefix)

# Defines gpupp::BACKEND, which links what gpupp-cc would.
function(_gpupp_import_runtime folder backend)
    set(library "${folder}/libgpupp-${backend}")
    if(NOT EXISTS "${library}.libs")
        message(FATAL_ERROR "This gpupp has no runtime for the back end '${backend}'. Build gpupp "
                            "with that back end's compiler on PATH, or set -DGPUPP_BACKEND=emu to "
                            "run kernels on the CPU.")
    endif()
    file(READ "${library}.libs" flags)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    add_library(gpupp::${backend} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(gpupp::${backend} INTERFACE
        "${library}-library.a" "${library}$<IF:${is_program},.a,.so>"
        -lc "${folder}/libgpupp-tracker.a" ${flags})
    target_link_options(gpupp::${backend} INTERFACE
        "$<${is_program}:LINKER:--dynamic-list=${folder}/exports.list>")
endfunction()

function(gpupp_enable target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" BACKEND "GPU_ARCH;WITH")
    if(given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "gpupp_enable does not understand '${given_UNPARSED_ARGUMENTS}'. It "
                            "takes a target, then BACKEND, GPU_ARCH and WITH.")
    endif()
    set(choices ${given_BACKEND} ${GPUPP_BACKEND} $ENV{GPUPP_BACKEND} cuda)
    list(GET choices 0 backend)
    get_property(prefix GLOBAL PROPERTY gpupp_prefix)
    if(NOT TARGET gpupp::${backend})
        _gpupp_import_runtime("${prefix}/lib/gpupp" ${backend})
    endif()

    set(launcher "${prefix}/bin/gpupp-cc" --backend=${backend})
    if(given_GPU_ARCH)
        list(JOIN given_GPU_ARCH , targets)
        list(APPEND launcher --gpu-arch=${targets})
    endif()
    foreach(file IN LISTS given_WITH)
        get_filename_component(file "${file}" ABSOLUTE)
        list(APPEND launcher --with "${file}")
    endforeach()
    # CMake puts the compiler's name after the launcher.
    set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER ${launcher} --host-cc)
    # C++ goes the same way, so that a directive there is an error and is not ignored.
    get_property(others TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
    list(TRANSFORM others PREPEND --host-cc=)
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
                 "${prefix}/bin/gpupp-cc" --backend=${backend} ${others} --host-cc)

    # Properties, since target_link_libraries would dictate which of its forms the project uses.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES gpupp::${backend})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES gpupp::${backend})
    endif()
    if(TARGET gpupp_static_${backend})
        add_dependencies(${target} gpupp gpupp-cc gpupp_tracker gpupp_static_${backend}
                         gpupp_shared_${backend} gpupp_library_${backend})
    endif()
endfunction()
