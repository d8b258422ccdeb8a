#include "ir/library.h"
#include "base/text.h"
#include "ir/expr.h"

#include <string.h>

#define ARGUMENT(number) (1U << (number))

/* The device's own function, and one that <gpupp/device/library.cuh> defines. */
#define NATIVE(name) {#name, LIBRARY_PURE, 0, 0, #name}
#define PROVIDED(name, as) {#name, LIBRARY_PURE, 0, 0, "gpupp::" #as}

/* A family: for double and float, or for int, long and long long. */
#define NATIVE_REAL(name) NATIVE(name), NATIVE(name##f)
#define PROVIDED_REAL(name) PROVIDED(name, name), PROVIDED(name##f, name##f)
#define GENERIC_REAL(name, as) PROVIDED(name, as), PROVIDED(name##f, as)
#define GENERIC_INTEGER(name, as) PROVIDED(name, as), PROVIDED(name##l, as), PROVIDED(name##ll, as)
#define WITH_RESULTS(name, writes)                                                                 \
    {#name, LIBRARY_RESULTS, 0, writes, #name}, {#name "f", LIBRARY_RESULTS, 0, writes, #name "f"}
#define ON_MEMORY(name, kind, reads, writes) {#name, kind, reads, writes, "gpupp::" #name}

/* clang-format off */
static const LibraryFunction functions[] = {
    NATIVE_REAL(acos), NATIVE_REAL(acosh), NATIVE_REAL(asin), NATIVE_REAL(asinh),
    NATIVE_REAL(atan), NATIVE_REAL(atan2), NATIVE_REAL(atanh), NATIVE_REAL(cbrt),
    NATIVE_REAL(ceil), NATIVE_REAL(copysign), NATIVE_REAL(cos), NATIVE_REAL(cosh),
    NATIVE_REAL(erf), NATIVE_REAL(erfc), NATIVE_REAL(exp), NATIVE_REAL(expm1),
    NATIVE_REAL(fabs), NATIVE_REAL(fdim), NATIVE_REAL(floor), NATIVE_REAL(fma),
    NATIVE_REAL(fmax), NATIVE_REAL(fmin), NATIVE_REAL(fmod), NATIVE_REAL(hypot),
    NATIVE_REAL(ilogb), NATIVE_REAL(j0), NATIVE_REAL(j1), PROVIDED_REAL(jn),
    NATIVE_REAL(ldexp), NATIVE_REAL(lgamma), NATIVE_REAL(llrint), NATIVE_REAL(llround),
    NATIVE_REAL(log), NATIVE_REAL(log1p), NATIVE_REAL(logb), NATIVE_REAL(lrint),
    NATIVE_REAL(lround), NATIVE_REAL(nearbyint), NATIVE_REAL(nextafter), NATIVE_REAL(remainder),
    NATIVE_REAL(rint), NATIVE_REAL(round), NATIVE_REAL(scalbln), NATIVE_REAL(scalbn),
    NATIVE_REAL(sin), NATIVE_REAL(sinh), NATIVE_REAL(sqrt), NATIVE_REAL(tan),
    NATIVE_REAL(tanh), NATIVE_REAL(tgamma), NATIVE_REAL(trunc), NATIVE_REAL(y0),
    NATIVE_REAL(y1), PROVIDED_REAL(yn),

    /* Programs truncate these results, so whole ones must be exact. */
    PROVIDED_REAL(pow), PROVIDED_REAL(exp2), PROVIDED_REAL(exp10), PROVIDED_REAL(log2),
    PROVIDED_REAL(log10),

    WITH_RESULTS(frexp, ARGUMENT(1)), WITH_RESULTS(modf, ARGUMENT(1)),
    WITH_RESULTS(remquo, ARGUMENT(2)), WITH_RESULTS(sincos, ARGUMENT(1) | ARGUMENT(2)),
    {"lgamma_r", LIBRARY_RESULTS, 0, ARGUMENT(1), "gpupp::lgamma_r"},
    {"lgammaf_r", LIBRARY_RESULTS, 0, ARGUMENT(1), "gpupp::lgamma_r"},

    /* What the macros of <math.h> expand to. */
    GENERIC_REAL(isnan, is_nan), GENERIC_REAL(isinf, is_infinite),
    PROVIDED(isfinite, is_finite), GENERIC_REAL(finite, is_finite), PROVIDED(isnormal, is_normal),
    GENERIC_REAL(signbit, sign_bit), PROVIDED(fpclassify, classify),
    PROVIDED(isgreater, is_greater), PROVIDED(isgreaterequal, is_greater_equal),
    PROVIDED(isless, is_less), PROVIDED(islessequal, is_less_equal),
    PROVIDED(islessgreater, is_less_greater), PROVIDED(isunordered, is_unordered),
    {"nan", LIBRARY_STRING, ARGUMENT(0), 0, "gpupp::not_a_number<double>"},
    {"nanf", LIBRARY_STRING, ARGUMENT(0), 0, "gpupp::not_a_number<float>"},

    PROVIDED(CMPLX, make_complex), PROVIDED(CMPLXF, make_complex),
    GENERIC_REAL(cabs, cabs), GENERIC_REAL(carg, carg), GENERIC_REAL(ccos, ccos),
    GENERIC_REAL(ccosh, ccosh), GENERIC_REAL(cexp, cexp), GENERIC_REAL(cimag, cimag),
    GENERIC_REAL(clog, clog), GENERIC_REAL(conj, conj), GENERIC_REAL(cpow, cpow),
    GENERIC_REAL(casin, casin), GENERIC_REAL(cacos, cacos), GENERIC_REAL(catan, catan),
    GENERIC_REAL(casinh, casinh), GENERIC_REAL(cacosh, cacosh), GENERIC_REAL(catanh, catanh),
    GENERIC_REAL(cproj, cproj), GENERIC_REAL(creal, creal), GENERIC_REAL(csin, csin),
    GENERIC_REAL(csinh, csinh), GENERIC_REAL(csqrt, csqrt), GENERIC_REAL(ctan, ctan),
    GENERIC_REAL(ctanh, ctanh),

    PROVIDED(abs, abs), PROVIDED(labs, abs), PROVIDED(llabs, abs), PROVIDED(imaxabs, abs),
    GENERIC_INTEGER(ffs, ffs),

    /* libc has none of these, so without the prefix the names are the user's. */
    GENERIC_INTEGER(__builtin_clz, clz), GENERIC_INTEGER(__builtin_ctz, ctz),
    GENERIC_INTEGER(__builtin_parity, parity), GENERIC_INTEGER(__builtin_popcount, popcount),
    PROVIDED(__builtin_bswap16, swap_bytes), PROVIDED(__builtin_bswap32, swap_bytes),
    PROVIDED(__builtin_bswap64, swap_bytes),
    {"__builtin_add_overflow", LIBRARY_RESULTS, 0, ARGUMENT(2), "gpupp::add_overflow"},
    {"__builtin_sub_overflow", LIBRARY_RESULTS, 0, ARGUMENT(2), "gpupp::sub_overflow"},
    {"__builtin_mul_overflow", LIBRARY_RESULTS, 0, ARGUMENT(2), "gpupp::mul_overflow"},

    PROVIDED(isalnum, is_alnum), PROVIDED(isalpha, is_alpha), PROVIDED(isblank, is_blank),
    PROVIDED(iscntrl, is_cntrl), PROVIDED(isdigit, is_digit), PROVIDED(isgraph, is_graph),
    PROVIDED(islower, is_lower), PROVIDED(isprint, is_print), PROVIDED(ispunct, is_punct),
    PROVIDED(isspace, is_space), PROVIDED(isupper, is_upper), PROVIDED(isxdigit, is_xdigit),
    PROVIDED(tolower, to_lower), PROVIDED(toupper, to_upper),

    ON_MEMORY(memcpy, LIBRARY_MEMORY, ARGUMENT(1), ARGUMENT(0)),
    ON_MEMORY(memmove, LIBRARY_MEMORY, ARGUMENT(1), ARGUMENT(0)),
    ON_MEMORY(memset, LIBRARY_MEMORY, 0, ARGUMENT(0)),
    ON_MEMORY(memcmp, LIBRARY_MEMORY, ARGUMENT(0) | ARGUMENT(1), 0),
    ON_MEMORY(strlen, LIBRARY_STRING, ARGUMENT(0), 0),
    ON_MEMORY(strnlen, LIBRARY_STRING, ARGUMENT(0), 0),
    ON_MEMORY(strcmp, LIBRARY_STRING, ARGUMENT(0) | ARGUMENT(1), 0),
    ON_MEMORY(strncmp, LIBRARY_STRING, ARGUMENT(0) | ARGUMENT(1), 0),

    {"rand_r", LIBRARY_RESULTS, ARGUMENT(0), ARGUMENT(0), "gpupp::rand_r"},
    {"gpupp_print_error", LIBRARY_PRINT, ~0U, 0, "gpupp::print_error"},
    {"gpupp_stop_with", LIBRARY_STOP, 0, 0, "gpupp::stop_with"},
    {"printf", LIBRARY_PRINT, ~0U, 0, "printf"},
    {"puts", LIBRARY_PRINT, ARGUMENT(0), 0, "printf"},
    {"putchar", LIBRARY_PRINT, 0, 0, "printf"},

    {"exit", LIBRARY_STOP, 0, 0, "gpupp::stop_exit"},
    {"abort", LIBRARY_STOP, 0, 0, "gpupp::stop_abort"},
    {"__builtin_trap", LIBRARY_STOP, 0, 0, "gpupp::stop_abort"},
    {"__builtin_unreachable", LIBRARY_STOP, 0, 0, "gpupp::stop_abort"},
    {"__assert_fail", LIBRARY_STOP, 0, 0, "gpupp::stop_assert"},

    {"gpupp_thread_id", LIBRARY_THREAD, 0, 0, "gpupp::thread_id"},
    {"gpupp_thread_count", LIBRARY_THREAD, 0, 0, "gpupp::thread_count"},
};
/* clang-format on */

const LibraryFunction *library_function_called(const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (functions[i].name[0] == name[0] && strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}

const LibraryFunction *library_function(const Function *function) {
    static const LibraryFunction method = {"a helper's method", LIBRARY_HELPER, 0, 0, NULL};
    if (function && function->helper)
        return &method;
    return function && function->is_library ? library_function_called(function->name) : NULL;
}

Expr *library_call(Arena *arena, const char *name, const Type *result, Place place) {
    Expr *call = expr_new(arena, EXPR_CALL, result, place);
    call->call.function = ARENA_NEW(arena, Function);
    *call->call.function = (Function){.name = name, .result = result, .is_library = true};
    return call;
}

static Expr *helper_call(Arena *arena, Helper helper, const char *name, const Type *result,
                         Place place) {
    Expr *call = library_call(arena, name, result, place);
    call->call.function->helper = helper;
    return call;
}

Expr *watch_call(Arena *arena, const char *method, const Type *result, Place place) {
    return helper_call(arena, HELPER_WATCH, arena_printf(arena, "gpupp_watch.%s", method), result,
                       place);
}

Expr *bounds_call(Arena *arena, const char *method, const Type *result, Place place) {
    return helper_call(arena, HELPER_BOUNDS, arena_printf(arena, "gpupp_bounds.%s", method), result,
                       place);
}

Expr *team_call(Arena *arena, const char *object, const char *method, const Type *result,
                Place place) {
    return helper_call(arena, HELPER_TEAM, arena_printf(arena, "%s.%s", object, method), result,
                       place);
}

Expr *order_call(Arena *arena, const char *object, const char *method, const Type *result,
                 Expr *argument, Place place) {
    Expr *call = helper_call(arena, HELPER_ORDER, arena_printf(arena, "%s.%s", object, method),
                             result, place);
    if (argument)
        VEC_PUSH(arena, call->call.arguments, argument);
    return call;
}

bool is_helper_call(const Expr *expr, const char *name) {
    const Function *function = expr->kind == EXPR_CALL ? expr->call.function : NULL;
    return function && function->helper && strcmp(function->name, name) == 0;
}
