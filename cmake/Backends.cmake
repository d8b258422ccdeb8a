# Which back ends are built, and with what. src/driver/cc/toolchain.c says how their kernels are
# compiled.

# Sets `root` to the folder above the bin/ of the back end's compiler, or to nothing if the back
# end is not to be built. The compiler is `variable`, in the cache or the environment.
function(gpupp_find_toolkit backend variable program)
    set(root "" PARENT_SCOPE)
    if(GPUPP_BACKENDS AND NOT backend IN_LIST GPUPP_BACKENDS)
        return()
    endif()
    find_program(${variable} NAMES $ENV{${variable}} ${program} PATHS ${ARGN} PATH_SUFFIXES bin)
    if(${variable})
        file(REAL_PATH "${${variable}}" compiler)
        get_filename_component(folder "${compiler}/../.." ABSOLUTE)
        set(root "${folder}" PARENT_SCOPE)
    elseif(GPUPP_BACKENDS)
        message(FATAL_ERROR "The ${backend} back end needs ${program}. Add it to PATH, or name it "
                            "with -D${variable}=FILE.")
    endif()
endfunction()

gpupp_find_toolkit(cuda GPUPP_NVCC nvcc ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda)
if(root)
    find_path(GPUPP_CUDA_INCLUDE_DIR cuda_runtime_api.h HINTS "${root}/include"
              "${root}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include" REQUIRED)
    find_library(GPUPP_CUDART cudart_static HINTS "${root}/lib64" "${root}/lib"
                 "${root}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/lib" REQUIRED)
    get_filename_component(folder "${GPUPP_CUDART}" DIRECTORY)
    file(STRINGS "${GPUPP_CUDA_INCLUDE_DIR}/cuda_runtime_api.h" version REGEX "define CUDART_VERSION")
    string(REGEX REPLACE "[^0-9]+([0-9]+)[0-9][0-9][0-9].*" "\\1" release "${version}")
    file(CONFIGURE OUTPUT "${gpupp_lib_dir}/libgpupp-cuda.release" CONTENT "${release}\n")
    gpupp_add_backend(cuda COMPILER "GPUPP_NVCC=${GPUPP_NVCC}" INCLUDES "${GPUPP_CUDA_INCLUDE_DIR}"
                      LIBS "-L${folder}" -lcudart_static -lrt -lstdc++)
endif()

# The emulator is always built, and always optimised: tests spend their time in it.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -x c++ -fsyntax-only /dev/null
                RESULT_VARIABLE lacks_cxx OUTPUT_QUIET ERROR_QUIET)
if(lacks_cxx)
    message(FATAL_ERROR "Kernels are C++, which ${CMAKE_C_COMPILER} cannot compile. Install the "
                        "C++ compiler that goes with it (g++ for gcc).")
endif()
gpupp_add_backend(emu OPTIONS -O2 LIBS -lstdc++)

gpupp_find_toolkit(hip GPUPP_HIPCC hipcc ENV ROCM_PATH /opt/rocm)
if(root)
    gpupp_add_backend(hip COMPILER "GPUPP_HIPCC=${GPUPP_HIPCC}" INCLUDES "${root}/include"
                      LIBS "-L${root}/lib" -lamdhip64 -lstdc++)
endif()

gpupp_find_toolkit(sycl GPUPP_SYCLCXX icpx)
if(root)
    set(source "${gpupp_runtime_dir}/backend/sycl/sycl.cpp")
    set(object "${PROJECT_BINARY_DIR}/sycl.o")
    add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d"
        COMMAND "${GPUPP_SYCLCXX}" -fsycl -std=c++20 -O2 -fPIC -fvisibility=hidden -no-intel-lib
                -D__GPUPP__ "-I${gpupp_runtime_dir}" "-I${PROJECT_SOURCE_DIR}/include"
                -MMD -MF "${object}.d" -c "${source}" -o "${object}" VERBATIM)
    gpupp_add_backend(sycl COMPILER "GPUPP_SYCLCXX=${GPUPP_SYCLCXX}" OBJECTS "${object}"
                      LIBS "-L${root}/lib" "-Wl,-rpath,${root}/lib" -lsycl -lstdc++)
endif()

get_property(gpupp_backends GLOBAL PROPERTY gpupp_backends)
message(STATUS "gpupp: back ends: ${gpupp_backends}")

# Everything but the tests.
get_property(libraries GLOBAL PROPERTY gpupp_shipped_libraries)
add_custom_target(gpupp_product)
add_dependencies(gpupp_product gpupp gpupp-cc ${libraries})
