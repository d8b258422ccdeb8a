# A user's project, which gets gpupp from an installation or from the git repository GPUPP_URL.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(GPUPP_URL)
    include(FetchContent)
    FetchContent_Declare(gpupp GIT_REPOSITORY "${GPUPP_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(gpupp)
else()
    find_package(gpupp 0.1 REQUIRED)
endif()

add_executable(saxpy saxpy.c)
gpupp_enable(saxpy)

foreach(kind STATIC SHARED)
    add_library(scale_${kind} ${kind} scale.c)
    gpupp_enable(scale_${kind} BACKEND emu)
    add_executable(with_${kind} main.c)
    target_link_libraries(with_${kind} scale_${kind})
endforeach()
