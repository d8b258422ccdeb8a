#include "base/error.h"

#include <gpupp/abi/host.h>

gpupp_bytes gpupp_section(const char *place, const char *name, long start, long length, long size) {
    if (length < 0)
        gpupp_fail(place,
                   "the section %s[%ld:%ld] has a negative length; write it as %s[start:length]",
                   name, start, length, name);
    gpupp_bytes bytes = {0};
    long byte_count = 0;
    if (__builtin_mul_overflow(start, size, &bytes.begin) ||
        __builtin_mul_overflow(length, size, &byte_count) ||
        __builtin_add_overflow(bytes.begin, byte_count, &bytes.end))
        gpupp_fail(place,
                   "the section %s[%ld:%ld], of %ld-byte elements, is larger than any memory; "
                   "check its start and length",
                   name, start, length, size);
    return bytes;
}
