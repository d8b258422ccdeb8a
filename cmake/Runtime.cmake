# The runtime: one core, and per back end a static and a shared library in lib/gpupp.

set(runtime_dir "${PROJECT_SOURCE_DIR}/runtime")
set(gpupp_all_backends cuda emu hip sycl)

function(gpupp_add_runtime_code name kind)
    add_library(${name} ${kind} ${ARGN})
    target_include_directories(${name} PUBLIC "${runtime_dir}" "${PROJECT_SOURCE_DIR}/include")
    target_compile_definitions(${name} PUBLIC __GPUPP__)
    target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS "${runtime_dir}/*.c")
file(GLOB tracker_sources CONFIGURE_DEPENDS "${runtime_dir}/track/interpose*.c")
list(FILTER core_sources EXCLUDE
     REGEX "/runtime/(library/|track/interpose|backend/(cuda|emu|hip|sycl))")
gpupp_add_runtime_code(gpupp_core OBJECT ${core_sources})

# Apart from the rest, because it defines malloc.
if(tracker_sources)
    gpupp_add_runtime_code(gpupp_tracker STATIC ${tracker_sources})
    set_target_properties(gpupp_tracker PROPERTIES
        OUTPUT_NAME gpupp-tracker ARCHIVE_OUTPUT_DIRECTORY "${gpupp_lib_dir}/$<0:>")
endif()

file(GLOB_RECURSE emu_sources CONFIGURE_DEPENDS "${runtime_dir}/backend/*.c")
list(FILTER emu_sources INCLUDE REGEX "/runtime/backend/emu")
if(emu_sources)
    gpupp_add_runtime_code(gpupp_backend_emu OBJECT ${emu_sources})
endif()
