#include "launch/output.h"

#include "base/error.h"
#include "base/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 50 };

static void take_records(OutputCollector *collector) {
    gpupp_output *ring = collector->ring;
    uint64_t next = ring->taken;
    for (uint64_t size;
         (size = __atomic_load_n(&ring->words[next % GPUPP_OUTPUT_WORDS], __ATOMIC_ACQUIRE));) {
        for (size %= GPUPP_FOR_STDERR; size > 0; size--, next++) {
            LIST_ADD(collector->words, ring->words[next % GPUPP_OUTPUT_WORDS]);
            ring->words[next % GPUPP_OUTPUT_WORDS] = 0;
        }
        __atomic_store_n(&ring->taken, next, __ATOMIC_RELEASE);
    }
}

static void *collect(void *context) {
    OutputCollector *collector = context;
    for (; !collector->has_kernel_ended; usleep(PAUSE_MICROSECONDS))
        take_records(collector);
    take_records(collector);
    return NULL;
}

void gpupp_output_begin(OutputCollector *collector, gpupp_output *ring, const char *place) {
    *collector = (OutputCollector){.ring = ring};
    ring->taken = 0;
    if (!gpupp_thread_start(&collector->thread, PRINT_THREAD, collect, collector))
        gpupp_fail(place, "cannot start a thread to collect what the loop prints");
}

static const char *next_text(const uint64_t **next) {
    const char *text = (const char *)*next;
    *next += strlen(text) / sizeof **next + 1;
    return text;
}

/* The translator has checked the format, and left only the lengths h, l and ll in it. */
static void print_conversion(FILE *out, const char *format, const uint64_t **next) {
    const char conversion = format[strlen(format) - 1];
    const bool has_width = strchr(format, '*');
    const int width = has_width ? (int)*(*next)++ : 0;
#define PRINT(value) (has_width ? fprintf(out, format, width, value) : fprintf(out, format, value))
    if (conversion == '%' || conversion == 's') {
        PRINT(conversion == 's' ? next_text(next) : "");
        return;
    }
    const union {
        uint64_t bits;
        double real;
    } value = {*(*next)++};
    if (strchr("eEfFgGaA", conversion))
        PRINT(value.real);
    else if (strpbrk(format, "lp"))
        PRINT(value.bits);
    else
        PRINT((int)value.bits);
}

static void print_call(FILE *out, char *format) {
    const uint64_t *next = (const uint64_t *)format;
    next_text(&next);
    for (char *rest = format; *rest;) {
        char *start = strchrnul(rest, '%');
        fwrite(rest, 1, (size_t)(start - rest), out);
        if (!*start)
            break;
        rest = start + 1 + strspn(start + 1, "-+ #0123456789.*hl") + 1;
        const char following = *rest;
        *rest = '\0';
        print_conversion(out, start, &next);
        *rest = following;
    }
}

bool gpupp_output_print(OutputCollector *collector) {
    collector->has_kernel_ended = true;
    pthread_join(collector->thread, NULL);
    uint64_t *words = collector->words.items;
    bool is_whole = true;
    flockfile(stdout);
    for (size_t at = 0, size; at < collector->words.count; at += size) {
        size = words[at] % GPUPP_FOR_STDERR;
        is_whole &= size > 1;
        if (size > 1)
            print_call(words[at] & GPUPP_FOR_STDERR ? stderr : stdout, (char *)&words[at + 1]);
    }
    funlockfile(stdout);
    free(words);
    return is_whole;
}
