#include "front/source/built_in.h"

#include "base/text.h"
#include "front/source/disguise.h"
#include "front/source/host_view.h"
#include "front/source/probe.h"

#include <string.h>

static const char prelude[] = "int " PROBE_FUNCTION "(int, ...);\n"
                              "typedef float _Float32;\n"
                              "typedef double _Float64, _Float32x;\n"
                              "typedef long double _Float64x;\n"
                              "#ifdef __SIZEOF_FLOAT128__\n"
                              "typedef __float128 _Float128;\n"
                              "#endif\n";

/* glibc defines these only for gcc. */
static const char complex_header[] =
    "#include_next <complex.h>\n"
    "#if !defined CMPLX && defined __USE_ISOC11\n"
    "#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))\n"
    "#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))\n"
    "#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))\n"
    "#endif\n";

/* gcc's own <omp.h> does not parse, and clang's is often not installed. Other functions need no
 * declaration here: they return int or nothing, and no kernel can call them. */
static const char openmp_header[] =
    "#pragma once\n"
    "typedef struct { _Alignas(4) unsigned char _x[4]; } omp_lock_t;\n"
    "typedef struct { _Alignas(8) unsigned char _x[16]; } omp_nest_lock_t;\n"
    "typedef enum omp_sched_t { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided,\n"
    "    omp_sched_auto, omp_sched_monotonic = 0x80000000U } omp_sched_t;\n"
    "typedef enum omp_proc_bind_t { omp_proc_bind_false, omp_proc_bind_true,\n"
    "    omp_proc_bind_primary, omp_proc_bind_master = 2, omp_proc_bind_close,\n"
    "    omp_proc_bind_spread } omp_proc_bind_t;\n"
    "double omp_get_wtime(void), omp_get_wtick(void);\n"
    "int omp_get_num_threads(void), omp_get_max_threads(void), omp_get_thread_num(void),\n"
    "    omp_get_num_procs(void), omp_in_parallel(void), omp_get_dynamic(void),\n"
    "    omp_get_nested(void), omp_get_level(void), omp_get_thread_limit(void),\n"
    "    omp_get_num_devices(void), omp_get_default_device(void), omp_is_initial_device(void),\n"
    "    omp_test_lock(omp_lock_t *), omp_test_nest_lock(omp_nest_lock_t *);\n"
    "void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int),\n"
    "    omp_set_max_active_levels(int), omp_set_schedule(omp_sched_t, int),\n"
    "    omp_get_schedule(omp_sched_t *, int *), omp_init_lock(omp_lock_t *),\n"
    "    omp_destroy_lock(omp_lock_t *), omp_set_lock(omp_lock_t *),\n"
    "    omp_unset_lock(omp_lock_t *), omp_init_nest_lock(omp_nest_lock_t *),\n"
    "    omp_destroy_nest_lock(omp_nest_lock_t *), omp_set_nest_lock(omp_nest_lock_t *),\n"
    "    omp_unset_nest_lock(omp_nest_lock_t *);\n";

static void add(Arena *arena, UnsavedVec *headers, const char *path, const char *text) {
    VEC_PUSH(arena, *headers, (struct CXUnsavedFile){path, text, strlen(text)});
}

UnsavedVec built_in_headers(Reader *reader) {
    Arena *arena = reader->arena;
    UnsavedVec headers = {0};
    add(arena, &headers, PRELUDE_PATH,
        arena_printf(arena, "%s%s", prelude, disguise_definitions(reader)));
    add(arena, &headers, BUILT_IN_FOLDER "/complex.h", complex_header);
    add(arena, &headers, BUILT_IN_FOLDER "/omp.h", openmp_header);
    /* It lies among gcc's private headers, most of which clang must not see. */
    const char *quadmath = host_view_header(arena, reader->input, "quadmath.h");
    if (quadmath)
        add(arena, &headers, BUILT_IN_FOLDER "/quadmath.h",
            arena_printf(arena, "#include \"%s\"\n", quadmath));
    return headers;
}

bool is_built_in_path(const char *path) { return starts_with(path, BUILT_IN_FOLDER); }
