/* What FILE.host.c calls for gpu_data and gpu_update. Included by host.h, under the same rules. */
#ifndef GPUPP_ABI_REGIONS_H
#define GPUPP_ABI_REGIONS_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Bits of a data clause: create is GPUPP_LISTED alone. gpu_update has one of the last two. */
enum gpupp_motion { GPUPP_LISTED = 1, GPUPP_TO_DEVICE = 2, GPUPP_TO_HOST = 4 };

/* A section that stands for the whole allocation that holds the pointer. */
gpupp_bytes gpupp_whole_allocation(const char *place, const char *name,
                                   const volatile void *pointer);

/* gpu_data: add each item, then enter. `region` starts zeroed, and a cleanup attribute leaves it.
 */
typedef struct gpupp_region {
    struct gpupp_region_state *state;
    int data_may_stay; /* as in gpupp_launch */
} gpupp_region;

#define GPUPP_REGION(name)                                                                         \
    gpupp_region name __attribute__((__cleanup__(gpupp_region_leave))) = GPUPP_ZEROED

void gpupp_region_add(gpupp_region *region, const char *name, const volatile void *pointer,
                      gpupp_bytes bytes, int motion);
void gpupp_region_enter(gpupp_region *region, const char *place);
void gpupp_region_leave(gpupp_region *region);

/* Before a longjmp, which runs no cleanup: ends the thread's regions, and keeps all their values.
 */
void gpupp_regions_abandon(void);

void gpupp_update(const char *place, const char *name, const volatile void *pointer,
                  gpupp_bytes bytes, int motion);

/* Makes the size of a static array or struct known. At file scope, a constructor calls it. */
void gpupp_declare_array(const volatile void *array, unsigned long size);

/* A constructor that runs before any that the user may write, which start from priority 101. */
#define GPUPP_AT_START(function)                                                                   \
    static void function(void);                                                                    \
    __attribute__((__used__, __section__(".init_array.00100"))) static void (*function##_entry)(   \
        void) = function;                                                                          \
    static void function(void)

/* Follows the declaration of one in a function. */
#define GPUPP_STATIC(array)                                                                        \
    const int gpupp_static_##array __attribute__((__unused__)) = __extension__({                   \
        static char gpupp_is_declared;                                                             \
        if (!__atomic_load_n(&gpupp_is_declared, __ATOMIC_ACQUIRE)) {                              \
            gpupp_declare_array(&(array), sizeof(array));                                          \
            __atomic_store_n(&gpupp_is_declared, 1, __ATOMIC_RELEASE);                             \
        }                                                                                          \
        0;                                                                                         \
    })

/* Defined by the allocation tracker. A file that needs the tracker refers to it, and so links it.
 */
extern const int gpupp_allocation_tracker;
#define GPUPP_TRACK_ALLOCATIONS                                                                    \
    __attribute__((__used__)) static const int *const gpupp_tracker = &gpupp_allocation_tracker

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
