#include "emit/cxx/reserved.h"

#include "base/vec.h"

#include <string.h>

/* Each word has a space on either side. */
static const char reserved[] =
    /* Keywords of C++, up to C++26, and of its compilers. */
    " alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const_cast consteval constexpr constinit"
    " contract_assert decltype defined delete dynamic_cast explicit export false friend inline"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " reinterpret_cast requires restrict static_assert static_cast template this thread_local throw"
    " true try typeid typename typeof using virtual wchar_t xor xor_eq"
    /* Macros. */
    " alloca assert assert_perror be16toh be32toh be64toh errno htobe16 htobe32 htobe64 htole16"
    " htole32 htole64 i386 isascii issubnormal le16toh le32toh le64toh linux math_errhandling"
    " offsetof sched_priority stderr stdin stdout strdupa strndupa toascii unix va_arg va_copy "
    "va_end"
    " va_start _tolower _toupper"
    " llrint llrintf llround llroundf lrint lrintf lround lroundf printf"
    /* Names in generated code. */
    " gpupp Variant HUGE_VAL INFINITY NAN NULL int8_t int16_t int32_t int64_t intptr_t ptrdiff_t"
    " size_t uint8_t uint16_t uint32_t uint64_t uintptr_t ";

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool name_is_reserved(const char *name) {
    size_t length = strlen(name);
    for (const char *at = reserved; length && (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool name_may_be_macro(const char *name) {
    static const char *const prefixes[] = {"M_",   "L_",  "P_",   "PRI", "SCN", "SYS_",   "CL_",
                                           "cuda", "hip", "sycl", "sa_", "si_", "sigev_", "st_"};
    size_t length = strlen(name);
    if (length > 2 && strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == length)
        return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return length > 4 && starts_with(name, "is") && strcmp(name + length - 2, "_l") == 0;
}

bool name_is_ours(const char *name) {
    return starts_with(name, "gpupp_") || starts_with(name, "GPUPP_");
}
