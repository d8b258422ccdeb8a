// What follows this header is the user's code. Their C compiler has already said what it thinks of
// it, at their own lines, so the device's compiler need not say so again.
#pragma once

#if defined(__NVCC__)
// Constant operands out of range; code and variables without effect; assignment as a condition.
#pragma nv_diag_suppress 39, 61, 62, 63, 68, 69, 170, 175, 179, 221, 222, 173
#pragma nv_diag_suppress 111, 128, 174, 177, 186, 236, 514, 549, 550, 940
#pragma nv_diag_suppress 181, 187
#endif

#if defined(__clang__)
#pragma clang diagnostic ignored "-Weverything"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Waddress-of-packed-member"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Wpsabi"
#pragma GCC diagnostic ignored "-Wreturn-local-addr"
#pragma GCC diagnostic ignored "-Wshift-count-negative"
#pragma GCC diagnostic ignored "-Wshift-count-overflow"
#pragma GCC diagnostic ignored "-Wswitch-outside-range"
#pragma GCC diagnostic ignored "-Wswitch-unreachable"
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#endif
