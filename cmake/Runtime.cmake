# The runtime. For each back end NAME, lib/gpupp gets:
#
#   libgpupp-NAME.a, .so      the core and the back end
#   libgpupp-NAME-library.a   the kernels of gpupp_sum and its kin
#   libgpupp-NAME.libs        linker flags for the vendor's libraries

set(gpupp_runtime_dir "${PROJECT_SOURCE_DIR}/runtime")
configure_file(cmake/exports.list "${gpupp_lib_dir}/exports.list" COPYONLY)
# The compiler hides gpupp's internals, but not the C++ library's templates in a back end.
set(gpupp_version_script "${PROJECT_BINARY_DIR}/shared-runtime.map")
file(CONFIGURE OUTPUT "${gpupp_version_script}" CONTENT "{ global: gpupp_*; local: *; };\n")

function(gpupp_add_runtime_code name kind)
    add_library(${name} ${kind} ${ARGN})
    target_include_directories(${name} PUBLIC
                               "${gpupp_runtime_dir}" "${PROJECT_SOURCE_DIR}/include")
    target_compile_definitions(${name} PUBLIC __GPUPP__)
    target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
    # A program's copy of the runtime stands in for all of a library's, so each may inline its own.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
    # Users link it with any compiler, so it holds machine code, whatever this build's settings.
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON LINKER_LANGUAGE C
                          INTERPROCEDURAL_OPTIMIZATION OFF)
    # Only what include/ declares is visible outside it.
    set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()

# A library that is part of the product, as lib/gpupp/libFILE.a or .so.
function(gpupp_add_shipped_library name kind file)
    gpupp_add_runtime_code(${name} ${kind} ${ARGN})
    set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file} BUILD_WITH_INSTALL_RPATH ON
                          ARCHIVE_OUTPUT_DIRECTORY "${gpupp_lib_dir}/$<0:>"
                          LIBRARY_OUTPUT_DIRECTORY "${gpupp_lib_dir}/$<0:>")
    set_property(GLOBAL APPEND PROPERTY gpupp_shipped_libraries ${name})
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS "${gpupp_runtime_dir}/*.c")
list(FILTER core_sources EXCLUDE REGEX "/runtime/(library/|track/interpose|backend/[a-z]+/)")
gpupp_add_runtime_code(gpupp_core OBJECT ${core_sources})

# Apart from the rest, because it defines malloc.
file(GLOB tracker_sources CONFIGURE_DEPENDS "${gpupp_runtime_dir}/track/interpose*.c")
gpupp_add_shipped_library(gpupp_tracker STATIC gpupp-tracker ${tracker_sources})
set_target_properties(gpupp_tracker PROPERTIES C_VISIBILITY_PRESET default)
# It runs inside every malloc, even before a sanitizer has started, and is part of its stack traces.
target_compile_options(gpupp_tracker PRIVATE
    -O2 -fno-builtin -fno-sanitize=all -fno-omit-frame-pointer)

# runtime/library is annotated C, which the gpupp of this build translates.
function(gpupp_add_kernel_library backend compiler_setting)
    file(GLOB sources CONFIGURE_DEPENDS "${gpupp_runtime_dir}/library/*.c")
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*"
         "${gpupp_runtime_dir}/library/*.h" "${gpupp_runtime_dir}/library/*.cuh")
    set(folder "${PROJECT_BINARY_DIR}/library/${backend}")
    set(options --backend=${backend} --host-cc "${CMAKE_C_COMPILER}")
    foreach(source IN LISTS sources)
        get_filename_component(stem "${source}" NAME_WE)
        set(host "${folder}/${stem}.host.c")
        set(kernels "${folder}/${stem}.kernels.cu")
        # Replaced only when they differ, since gpupp changes more often than its output.
        add_custom_command(OUTPUT "${host}" "${kernels}" DEPENDS gpupp "${source}" ${headers}
            COMMAND gpupp ${options} -D_GNU_SOURCE= -I. -o "${folder}/new" library/${stem}.c
            COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${folder}/new/${stem}.host.c"
                    "${folder}/new/${stem}.kernels.cu" "${folder}"
            WORKING_DIRECTORY "${gpupp_runtime_dir}" VERBATIM)
        add_custom_command(OUTPUT "${kernels}.o" DEPENDS "${kernels}" ${headers}
            COMMAND "${CMAKE_COMMAND}" -E env ${compiler_setting} $<TARGET_FILE:gpupp-cc>
                    ${options} -fPIC -c ${stem}.kernels.cu -o ${stem}.kernels.cu.o
            WORKING_DIRECTORY "${folder}" VERBATIM)
        list(APPEND parts "${host}" "${kernels}.o")
    endforeach()
    set(sort "${gpupp_runtime_dir}/library/sort_passes.kernels.cu")
    add_custom_command(OUTPUT "${folder}/sort_passes.o" DEPENDS "${sort}" ${headers}
        COMMAND "${CMAKE_COMMAND}" -E env ${compiler_setting} $<TARGET_FILE:gpupp-cc>
                ${options} -O2 -fPIC -c "${sort}" -o sort_passes.o
        WORKING_DIRECTORY "${folder}" VERBATIM)
    list(APPEND parts "${folder}/sort_passes.o")
    file(MAKE_DIRECTORY "${folder}")
    gpupp_add_shipped_library(gpupp_library_${backend} STATIC gpupp-${backend}-library ${parts})
    target_include_directories(gpupp_library_${backend} PRIVATE "${gpupp_runtime_dir}/library")
    target_compile_options(gpupp_library_${backend} PRIVATE -Wno-unknown-pragmas -ffp-contract=off)
endfunction()

# Builds the runtime for one back end, from the C files in its folder and any further OBJECTS.
# COMPILER is the VARIABLE=PATH that names its device compiler to gpupp-cc.
function(gpupp_add_backend backend)
    cmake_parse_arguments(PARSE_ARGV 1 given "" COMPILER "INCLUDES;OPTIONS;OBJECTS;LIBS")
    file(GLOB sources CONFIGURE_DEPENDS "${gpupp_runtime_dir}/backend/${backend}/*.c")
    set(objects $<TARGET_OBJECTS:gpupp_core> ${given_OBJECTS})
    set(makers gpupp_core)
    if(sources)
        gpupp_add_runtime_code(gpupp_backend_${backend} OBJECT ${sources})
        target_include_directories(gpupp_backend_${backend} SYSTEM PRIVATE ${given_INCLUDES})
        target_compile_options(gpupp_backend_${backend} PRIVATE ${given_OPTIONS})
        list(APPEND objects $<TARGET_OBJECTS:gpupp_backend_${backend}>)
        list(APPEND makers gpupp_backend_${backend})
    endif()

    # One object, so that an executable has all of the runtime to offer its shared libraries.
    set(whole "${PROJECT_BINARY_DIR}/gpupp-${backend}.o")
    add_custom_command(OUTPUT "${whole}" DEPENDS ${makers} ${objects}
        COMMAND "${CMAKE_LINKER}" -r ${objects} -o "${whole}" COMMAND_EXPAND_LISTS VERBATIM)
    gpupp_add_shipped_library(gpupp_static_${backend} STATIC gpupp-${backend} "${whole}")
    gpupp_add_shipped_library(gpupp_shared_${backend} SHARED gpupp-${backend} "${whole}")
    add_dependencies(gpupp_shared_${backend} gpupp_static_${backend})
    target_link_libraries(gpupp_shared_${backend} PRIVATE ${given_LIBS} m)
    # Its exit handlers and threads must outlive a dlclose.
    target_link_options(gpupp_shared_${backend} PRIVATE LINKER:--as-needed,-z,nodelete)
    target_link_options(gpupp_shared_${backend} PRIVATE
                        "LINKER:--version-script=${gpupp_version_script}")

    list(JOIN given_LIBS " " flags)
    file(CONFIGURE OUTPUT "${gpupp_lib_dir}/libgpupp-${backend}.libs"
         CONTENT "${flags} -lpthread -ldl -lm\n")
    gpupp_add_kernel_library(${backend} "${given_COMPILER}")
    set_property(GLOBAL APPEND PROPERTY gpupp_backends ${backend})
endfunction()
