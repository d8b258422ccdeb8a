/* How a stub describes the memory that its kernel touches. */
#ifndef GPUPP_ABI_ARRAY_H
#define GPUPP_ABI_ARRAY_H

#include "host.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum gpupp_number_kind { GPUPP_BYTES, GPUPP_SIGNED, GPUPP_UNSIGNED, GPUPP_FLOATING };

/* `count` numbers in a row inside an element, so that GPUPP_VERIFY can compare and show them. */
typedef struct gpupp_numbers {
    size_t offset, count, size;
    int kind;
    const struct gpupp_element *inner; /* if not null, they are structs of this kind instead */
} gpupp_numbers;

enum gpupp_access {
    GPUPP_READS = 1,
    GPUPP_WRITES = 2,
    /* The subscripts do not bound the reads, or the writes: they may be anywhere in the declared
     * array or the allocation. */
    GPUPP_READS_ANYWHERE = 4,
    GPUPP_WRITES_ANYWHERE = 8,
    /* Every byte of `written` is certain to be written. */
    GPUPP_WRITES_ALL = 16,
    /* The ranges cover all that the loop touches, but may reach past the object, since the loop may
     * not get to their ends. The pointer may even be null or dangling. */
    GPUPP_MAY_OVERREACH = 32,
    /* The declared array is on the stack but may stay on the device: see GPUPP_LOCAL. */
    GPUPP_GUARDED_LOCAL = 64,
    GPUPP_MAY_COLLIDE = 128, /* it is not proved that iterations keep apart in it */
    GPUPP_MAY_WRAP = 256,    /* a subscript may, so that its patterns mean nothing */
    GPUPP_IS_SECTION = 512,  /* of a `private` or `reduce` clause: threads work on copies */
    /* Its values decide what the checker finds; and they do so even if no arrays overlap. */
    GPUPP_STEERS = 1024,
    GPUPP_STEERS_ALONE = 2048,
    GPUPP_IS_CHECKED = 4096, /* the kernel checks each access that is not certain to be in range */
    GPUPP_HAS_COPIES =
        8192 /* a gpu_loop's threads have copies of some of it, so it must be alone */
};

/* `count` pointers in a row inside an element, which the kernel follows. What they point at is
 * taken to be the whole allocation. */
typedef struct gpupp_link {
    const char *name;
    size_t offset, count;
    unsigned access; /* GPUPP_READS, GPUPP_WRITES, and the two for steering */
    const struct gpupp_element *target;
    /* If not 0, there is only one pointer, `offset` bytes from the array's own. It equals that of
     * array number `array` - 1, which describes what it points at. */
    size_t array;
} gpupp_link;

typedef struct gpupp_element {
    size_t size;
    const gpupp_numbers *numbers; /* bytes that none of these cover are not compared */
    size_t numbers_count;
    const gpupp_link *links;
    size_t link_count;
} gpupp_element;

/* The members of a struct up to this size share one check, so its window holds whole elements. */
enum { GPUPP_LARGEST_CHECKED_ELEMENT = 128 };

/* Where on the device the part of an array is that the loop may touch. The runtime fills it in. */
typedef struct gpupp_window {
    const char *name;
    size_t begin, size;
    size_t shift; /* a device address less the host's */
    int first;    /* the subscripts that are inside it, as far as an int can hold them */
    unsigned count;
    size_t starts, refuge; /* the bytes from `begin` at which an element fits; and the first one */
} gpupp_window;

enum { GPUPP_ROW_DEPTHS = 3 };

typedef struct gpupp_array {
    const char *name;
    /* The address of a pointer variable. It holds the host's pointer; for the time of the launch
     * the runtime stores the device's there. Null stays null, and no other pointer becomes null. */
    void *slot;
    const gpupp_element *element;
    unsigned access;
    gpupp_bytes read, written; /* empty if nothing is, as under a guard that is false */
    gpupp_bytes declared;      /* the declared array; empty if the pointer is all that is known */
    int motion;                /* of the launch's own clause, or 0 */
    gpupp_bytes listed;        /* that clause's section; a bare name sets is_listed_whole instead */
    int is_listed_whole;
    /* 1 + the number of an earlier array that the kernel subtracts from this one or orders against
     * it, so that both must move by the same distance; else 0. */
    size_t moves_with;
    gpupp_window *window; /* or null */
    /* The bytes that the loop uses from each pointer in the array, from each pointer in what those
     * lead to, and so on; empty if the stub does not say. */
    gpupp_bytes in_rows[GPUPP_ROW_DEPTHS];
} gpupp_array;

/* The whole elements that the loop may write, as far as the runtime can tell; else nothing. */
gpupp_bytes gpupp_written_bytes(const gpupp_array *array);

/* Loads from host, resident or device memory, whichever is newest. With `may_fault`, memory that
 * cannot be read gives zeros. */
void gpupp_load(void *to, const volatile void *from, size_t size, int may_fault);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
