#include "emit/cxx/reserved.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const char reserved[] =
    /* Keywords of C++, up to C++26, and of its compilers. */
    "alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const_cast consteval constexpr constinit "
    "contract_assert decltype defined delete dynamic_cast explicit export false friend inline "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
    "reinterpret_cast requires restrict static_assert static_cast template this thread_local throw "
    "true try typeid typename typeof using virtual wchar_t xor xor_eq "
    /* Macros. */
    "alloca assert assert_perror be16toh be32toh be64toh errno htobe16 htobe32 htobe64 htole16 "
    "htole32 htole64 i386 isascii issubnormal le16toh le32toh le64toh linux math_errhandling "
    "offsetof sched_priority stderr stdin stdout strdupa strndupa toascii unix va_arg va_copy "
    "va_end va_start _tolower _toupper llrint llrintf llround llroundf lrint lrintf lround lroundf "
    "printf "
    /* Names in generated code. */
    "blockDim blockIdx gridDim threadIdx warpSize "
    "gpupp Variant HUGE_VAL INFINITY NAN NULL int8_t int16_t int32_t int64_t intptr_t ptrdiff_t "
    "size_t uint8_t uint16_t uint32_t uint64_t uintptr_t";

/* Headers name their macros in families: by the word before the first '_', or after the last. */
static const char first_words[] =
    "ADDRESS ADJ ATOMIC BIG BUILTIN BYTE CHAR CL CLOCK CLOCKS CLONE CONVERT CPU DBL DECIMAL DECLOP "
    "DEPRECATED DEVICE EXIT FD FE FETCH FIXED FLT FOR FP GENERIC GET GETREG HIP HOST HUGE HW ICMP "
    "INT16 INT32 INT64 INT8 INTEGER INTMAX L LC LDBL LESS LITTLE LONG M MATH MOD NL ONE OPENCL P "
    "PDP PIPE PTHREAD READ RENAME S SAMPLE SCHED SEEK SIGNED SPV STA STATX SYCL TEXTURE THREE "
    "TIMER TWO UINT16 UINT32 UINT64 UINT8 UINTMAX UNSIGNED UR USE UTIME WRITE cl pthread st";
static const char last_words[] = "BIT MAX MIN WIDTH l";
static const char loners[] =
    "ACCESSPERMS ALLPERMS BUFSIZ CSIGNAL DEFFILEMODE DEPRECATED MASK1 MASK2 MAXFLOAT MAX_CANON "
    "MAX_INPUT NFDBITS NZERO TIME_UTC WCONTINUED WEOF WEXITED WEXITSTATUS WNOHANG WNOWAIT WSTOPPED "
    "WSTOPSIG WTERMSIG WUNTRACED";

bool name_is_reserved(const char *name) {
    /* nvcc defines its own macros anew for the host compiler, so "#undef" is no help. */
    return is_one_of(name, reserved) || is_one_of(name, "cuda* CUDA* CU_*");
}

bool name_may_be_macro(const char *name) {
    char first[sizeof "DEPRECATED" + 1]; /* a word that is cut short here matches none */
    snprintf(first, sizeof first, "%.*s", (int)strcspn(name, "_"), name);
    const char *last = strrchr(name, '_');
    if (is_one_of(name, "hip* PRI* SCN* SNAN* WIF*") ||
        (last && (is_one_of(first, first_words) || is_one_of(last + 1, last_words))))
        return true;
    size_t length = strlen(name);
    bool is_like_errno = name[0] == 'E' && length > 2 && !starts_with(name, "EPS") &&
                         strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ23") == length;
    return is_like_errno || is_one_of(name, loners);
}

bool name_is_ours(const char *name) {
    return starts_with(name, "gpupp_") || starts_with(name, "GPUPP_");
}
