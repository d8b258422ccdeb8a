# Finds libclang and the headers that come with it (stddef.h and its kin).
#
# Defines Libclang::Libclang, Libclang_VERSION and Libclang_RESOURCE_DIR. Set Libclang_ROOT to
# choose among several installations; otherwise the newest is taken.

file(GLOB roots /usr/lib/llvm-* /usr/lib64/llvm* /usr/lib/llvm/*)
list(SORT roots COMPARE NATURAL ORDER DESCENDING)
find_path(Libclang_INCLUDE_DIR clang-c/Index.h HINTS ${roots} PATH_SUFFIXES include)

if(Libclang_INCLUDE_DIR)
    get_filename_component(root "${Libclang_INCLUDE_DIR}" DIRECTORY)
    find_library(Libclang_LIBRARY clang HINTS "${root}" PATH_SUFFIXES lib lib64)
    if(NOT Libclang_RESOURCE_DIR)
        file(GLOB headers "${root}/lib*/clang/*/include/stddef.h")
        list(SORT headers COMPARE NATURAL)
        list(POP_BACK headers header)
        string(REPLACE "/include/stddef.h" "" folder "${header}")
        set(Libclang_RESOURCE_DIR "${folder}" CACHE PATH "clang -print-resource-dir" FORCE)
    endif()
    string(REGEX MATCH "[0-9.]+$" Libclang_VERSION "${Libclang_RESOURCE_DIR}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libclang
    REQUIRED_VARS Libclang_LIBRARY Libclang_INCLUDE_DIR Libclang_RESOURCE_DIR
    VERSION_VAR Libclang_VERSION)

if(NOT Libclang_FOUND)
    # Look again next time, when a newer one may have been installed.
    unset(Libclang_INCLUDE_DIR CACHE)
    unset(Libclang_LIBRARY CACHE)
    unset(Libclang_RESOURCE_DIR CACHE)
elseif(NOT TARGET Libclang::Libclang)
    add_library(Libclang::Libclang UNKNOWN IMPORTED)
    set_target_properties(Libclang::Libclang PROPERTIES
        IMPORTED_LOCATION "${Libclang_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${Libclang_INCLUDE_DIR}")
endif()
