/* Random launches, guards and regions on one array, against a plain copy of it. */
#include "memory/blocks/spans.h"
#include "memory/coherence/listed.h"
#include "memory/host/values.h"
#include "memory/mapping/host_loop.h"
#include "memory_support.h"

#include <gpupp.h>

#include <stdlib.h>

enum { LENGTH = 6000, STEPS = 3000, SEEDS = 12 };

typedef struct {
    long first, count;
} Part;

static uint64_t random_state;
static int *arena, model[LENGTH];
static Part listed;
static int stamp;

/* Unlike ck_assert, it costs nothing when it holds. */
#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (void)ck_abort_msg("step %d: %s", stamp, #condition))

static long below(long limit) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (long)(random_state >> 33) % limit;
}

static Part part_of(Part whole) {
    long most = below(3) ? whole.count : (whole.count < 8 ? whole.count : 8);
    long count = 1 + below(most);
    return (Part){whole.first + below(whole.count - count + 1), count};
}

/* Inside the listed section or outside it, never across its edge. */
static Part any_part(void) {
    long end = listed.first + listed.count;
    Part wholes[] = {listed, {0, listed.first}, {end, LENGTH - end}};
    for (;;) {
        Part whole = wholes[below(3)];
        if (whole.count > 0)
            return part_of(whole);
    }
}

static long bytes_of(Part part) { return part.count * (long)sizeof(int); }

typedef struct {
    int *from, *to;
    Part read, written;
    long stride;
    unsigned sum;
} Loop;

static void run_loop(void *context) {
    Loop *loop = context;
    loop->sum = 0;
    for (long i = 0; i < loop->read.count; i++)
        loop->sum = loop->sum * 31 + (unsigned)loop->from[loop->read.first + i];
    for (long i = 0; i < loop->written.count; i += loop->stride)
        loop->to[loop->written.first + i] = (int)(loop->sum + (unsigned)(i + stamp));
}

static void launch(void) {
    Loop loop = {arena, arena, any_part(), any_part(), 1 + below(2), 0}, serial = loop;
    serial.from = serial.to = model;
    run_loop(&serial);
    gpupp_array arrays[] = {
        ints("from", &loop.from, READS, loop.read.first, loop.read.count),
        ints("to", &loop.to, loop.stride == 1 ? FILLS : GPUPP_WRITES, loop.written.first,
             loop.written.count),
    };
    if (below(8) == 0) {
        gpupp_data_to_host(HERE, arrays, 2);
        run_loop(&loop);
        gpupp_listed_settle(EVERYTHING, HERE);
    } else {
        DataFacts facts = run_on_device(arrays, 2, below(8) != 0, run_loop, &loop);
        bool overlap = loop.read.first < loop.written.first + loop.written.count &&
                       loop.written.first < loop.read.first + loop.read.count;
        EXPECT(facts.are_disjoint == !overlap);
    }
    EXPECT(loop.sum == serial.sum && loop.from == arena && loop.to == arena);
}

static void expect_equal(Part part) {
    EXPECT(memcmp(arena + part.first, model + part.first, (size_t)bytes_of(part)) == 0);
}

static void update_host(Part part) {
    gpupp_update_host(arena + part.first, (size_t)bytes_of(part));
}

static void update_device(Part part) {
    gpupp_update_device(arena + part.first, (size_t)bytes_of(part));
}

static void read_on_host(void) {
    Part part = any_part();
    update_host(part);
    if (below(20) == 0)
        gpupp_will_read_anything(HERE);
    else
        gpupp_will_read(HERE, arena + part.first, bytes_of(part));
    expect_equal(part);
}

static void write_on_host(void) {
    Part part = any_part();
    long stride = 1 + below(2);
    if (stride == 1) {
        gpupp_will_overwrite(HERE, arena + part.first, bytes_of(part));
    } else {
        update_host(part);
        gpupp_will_write(HERE, arena + part.first, bytes_of(part));
    }
    for (long i = part.first; i < part.first + part.count; i += stride)
        arena[i] = model[i] = stamp;
    update_device(part);
}

static void walk_on_host(void) {
    Part part = any_part();
    update_host(part);
    for (long i = part.first; i < part.first + part.count; i += 7) {
        gpupp_will_read(HERE, arena + i, sizeof(int));
        EXPECT(arena[i] == model[i]);
        gpupp_will_overwrite(HERE, arena + i, sizeof(int));
        arena[i] = model[i] ^= stamp;
    }
    update_device(part);
}

static void set_or_move(void) {
    Part to = any_part(), from = {below(LENGTH - to.count + 1), to.count};
    update_host(from);
    if (below(2)) {
        gpupp_memset(HERE, arena + to.first, stamp, (size_t)bytes_of(to));
        memset(model + to.first, stamp, (size_t)bytes_of(to));
    } else {
        gpupp_memmove(HERE, arena + to.first, arena + from.first, (size_t)bytes_of(to));
        memmove(model + to.first, model + from.first, (size_t)bytes_of(to));
    }
    update_device(to);
}

static void load_and_store(void) {
    Part part = any_part();
    gpupp_loads_begin();
    for (long i = part.first; i < part.first + part.count; i += 1 + below(40)) {
        int value;
        gpupp_load(&value, arena + i, sizeof value, (int)below(2));
        EXPECT(value == model[i]);
    }
    model[part.first] = stamp;
    gpupp_store(arena + part.first, &stamp, sizeof stamp);
}

static void end_region(void) {
    if (listed.count > 0)
        gpupp_data_end(arena + listed.first);
    listed = (Part){0};
}

static void change_region(void) {
    end_region();
    if (below(2))
        return;
    listed = part_of((Part){0, LENGTH});
    gpupp_data_begin(arena + listed.first, (size_t)bytes_of(listed), GPUPP_INOUT);
    if (below(4) == 0)
        EXPECT(gpupp_device_address(arena + listed.first) != NULL);
}

static void flush_and_compare(void) {
    gpupp_flush(HERE);
    update_host(listed);
    expect_equal((Part){0, LENGTH});
}

static void run_steps(int seed) {
    static void (*const steps[])(void) = {launch,        launch,       launch,      read_on_host,
                                          write_on_host, walk_on_host, set_or_move, load_and_store};
    random_state = (uint64_t)seed;
    arena = new_ints(LENGTH);
    memcpy(model, arena, sizeof model);
    for (stamp = 0; stamp < STEPS; stamp++) {
        long choice = below(100);
        if (choice < 3)
            change_region();
        else if (choice < 6)
            flush_and_compare();
        else
            steps[below(sizeof steps / sizeof *steps)]();
    }
    end_region();
    flush_and_compare();
    free(arena);
}

static void run_seeds(int first) {
    for (int seed = first; seed < first + SEEDS; seed++)
        run_steps(seed);
}

START_TEST(the_host_sees_the_serial_values) { run_seeds(100); }
END_TEST

START_TEST(also_when_device_memory_runs_short) {
    setenv("GPUPP_EMU_MEMORY", "26000", 1); /* the array once, but not twice */
    run_seeds(200);
}
END_TEST

START_TEST(also_when_nothing_is_resident) {
    setenv("GPUPP_RESIDENT", "0", 1);
    run_seeds(300);
}
END_TEST

START_TEST(spans_are_the_longest_runs_of_a_state) {
    enum { SIZE = 64 };
    Coherence states[SIZE + 1] = {HOST_NEWER};
    Spans spans = {0};
    for (stamp = 0; stamp < 20000; stamp++) {
        Part part = part_of((Part){0, SIZE});
        Coherence state = (Coherence)below(3);
        gpupp_spans_set(&spans, range_at((void *)part.first, (size_t)part.count), state);
        for (long i = 0; i < part.count; i++)
            states[part.first + i] = state;
        for (uintptr_t at = 0; at < SIZE; at++) {
            Span span = gpupp_span_at(&spans, at);
            EXPECT(span.state == states[at] && range_holds(span.range, at));
            EXPECT((span.range.end == at + 1) == (states[at + 1] != states[at]));
        }
    }
    gpupp_spans_free(&spans);
}
END_TEST

SUITE_OF("coherence", the_host_sees_the_serial_values, also_when_device_memory_runs_short,
         also_when_nothing_is_resident, spans_are_the_longest_runs_of_a_state)
