#include "backend/emu/grid.h"

#include "backend/emu/fiber.h"
#include "backend/emu/heap.h"
#include "backend/emu/order.h"

#include <gpupp/abi/emulator.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Shuffles are matched within groups of 64 threads, which hold one warp or two. */
enum { GROUP_SIZE = 64, GROUP_COUNT = GRID_MAX_THREADS / GROUP_SIZE };

/* A fiber, which runs thread after thread, and what its present thread is waiting for. */
typedef struct Worker {
    Fiber fiber;
    struct Worker *next;
    bool is_started;
    unsigned source;
    uint64_t mask, word, received;
} Worker;

typedef struct {
    Worker *first, *last;
} Queue;

typedef struct {
    uint64_t shuffling, ended; /* a bit per thread; those that the block lacks have ended */
    Worker *workers[GROUP_SIZE];
} Group;

gpupp_emu_position gpupp_emu_now;

static struct {
    const gpupp_kernel *kernel;
    void **arguments;
    size_t shared_bytes;
    Order order;
    uint64_t blocks_left;
    bool starts_in_order;
    unsigned threads;
    unsigned indices[GRID_MAX_THREADS][3]; /* by rank */
    char fault[384];
} grid;

static struct {
    unsigned unstarted, unfinished;
    Order order; /* of its threads */
    Queue ready, at_barrier;
    Queue yielded; /* ready again once no other thread can run */
    unsigned barrier_count;
    const char *barrier_file;
    int barrier_line;
    Group groups[GROUP_COUNT];
} block;

/* One more than there are threads: a thread that ends early needs another to switch to. */
static Worker workers[GRID_MAX_THREADS + 1];
static unsigned worker_count;
static Worker *idle, *running;
static Fiber host;

void gpupp_grid_fault(const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const unsigned *thread = gpupp_emu_now.thread;
    const unsigned *place = gpupp_emu_now.block;
    (void)snprintf(grid.fault, sizeof grid.fault, "thread (%u,%u,%u) of block (%u,%u,%u) %s",
                   thread[0], thread[1], thread[2], place[0], place[1], place[2], cause);
    gpupp_fiber_abandon(&running->fiber, &host);
}

bool gpupp_grid_overflowed_at(const void *address) {
    return gpupp_fiber_overflowed_at(&running->fiber, address);
}

static void enqueue(Queue *queue, Worker *worker) {
    worker->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = worker;
    queue->last = worker;
}

static void become(unsigned rank) {
    gpupp_emu_now.rank = rank;
    memcpy(gpupp_emu_now.thread, grid.indices[rank], sizeof gpupp_emu_now.thread);
}

static void start_block(void) {
    uint64_t number =
        grid.starts_in_order ? grid.order.count - grid.blocks_left : order_next(&grid.order);
    block.order = order_new(grid.threads, grid.order.seed + number);
    block.unstarted = block.unfinished = grid.threads;
    for (unsigned group = 0; group * GROUP_SIZE < grid.threads; group++)
        block.groups[group].ended = 0;
    if (grid.threads % GROUP_SIZE != 0)
        block.groups[grid.threads / GROUP_SIZE].ended = UINT64_MAX << (grid.threads % GROUP_SIZE);
    for (int axis = 0; axis < 3; axis++) {
        gpupp_emu_now.block[axis] = (unsigned)(number % gpupp_emu_now.grid_size[axis]);
        number /= gpupp_emu_now.grid_size[axis];
    }
    gpupp_emu_now.block_serial++;
    gpupp_heap_scramble(gpupp_emu_now.dynamic_shared, grid.shared_bytes);
    grid.blocks_left--;
}

static void release_barrier_if_full(void) {
    if (block.barrier_count == 0 || block.barrier_count < block.unfinished)
        return;
    block.ready = block.at_barrier; /* it was empty, as every thread left was at the barrier */
    block.at_barrier = (Queue){0};
    block.barrier_count = 0;
}

static Worker *lowest_worker(const Group *group, uint64_t lanes) {
    return group->workers[__builtin_ctzll(lanes)];
}

static void release_shuffle_if_full(Group *group, uint64_t mask) {
    if (((group->shuffling | group->ended) & mask) != mask)
        return;
    uint64_t present = group->shuffling & mask;
    for (uint64_t rest = present; rest; rest &= rest - 1)
        if (lowest_worker(group, rest)->mask != mask)
            return; /* that lane is still in a shuffle with others */
    for (uint64_t rest = present; rest; rest &= rest - 1) {
        Worker *worker = lowest_worker(group, rest);
        bool has_source = worker->source < GROUP_SIZE && (present >> worker->source & 1);
        worker->received = has_source ? group->workers[worker->source]->word : HEAP_RUBBISH;
        enqueue(&block.ready, worker);
    }
    group->shuffling &= ~present;
}

static void finish_thread(void) {
    Group *group = &block.groups[gpupp_emu_now.rank / GROUP_SIZE];
    group->ended |= UINT64_C(1) << (gpupp_emu_now.rank % GROUP_SIZE);
    block.unfinished--;
    for (uint64_t rest = group->shuffling; rest; rest &= (rest - 1) & group->shuffling)
        release_shuffle_if_full(group, lowest_worker(group, rest)->mask);
    release_barrier_if_full();
}

static void work(void);

static Worker *take_idle_worker(void) {
    Worker *worker = idle ? idle : &workers[worker_count++];
    idle = idle ? idle->next : NULL;
    if (!worker->is_started)
        worker->is_started = gpupp_fiber_start(&worker->fiber, work);
    return worker->is_started ? worker : NULL;
}

static bool has_thread_to_start(void) {
    return block.unstarted > 0 || (block.unfinished == 0 && grid.blocks_left > 0);
}

static _Noreturn void report_deadlock(void) {
    if (block.barrier_count == 0)
        gpupp_grid_fault("is in a deadlock: lanes of a warp wait in shuffles with different masks");
    gpupp_grid_fault("is in a deadlock: %u threads wait at the barrier at %s:%d, and %u for them "
                     "in a shuffle",
                     block.barrier_count, block.barrier_file, block.barrier_line,
                     block.unfinished - block.barrier_count);
}

/* Sets `running`, and returns its fiber, or the host's once the kernel is over. */
static Fiber *choose_next(void) {
    if (!block.ready.first && block.unstarted == 0 && block.yielded.first) {
        block.ready = block.yielded;
        block.yielded = (Queue){0};
    }
    Worker *next = block.ready.first;
    if (next) {
        block.ready.first = next->next;
    } else if (has_thread_to_start()) {
        next = take_idle_worker();
        if (!next)
            gpupp_grid_fault("waits for a thread whose stack the host has no memory for");
    } else if (block.unfinished > 0) {
        report_deadlock();
    } else {
        return &host;
    }
    running = next;
    return &next->fiber;
}

static void make_idle(Worker *worker) {
    worker->next = idle;
    idle = worker;
}

static void work(void) {
    Worker *self = running;
    for (;;) {
        while (!block.ready.first && has_thread_to_start()) {
            if (block.unstarted == 0)
                start_block();
            become((unsigned)order_next(&block.order));
            block.unstarted--;
            grid.kernel->invoke((void *)grid.kernel->entry, grid.arguments);
            finish_thread();
        }
        Fiber *next = choose_next();
        make_idle(self);
        gpupp_fiber_switch(&self->fiber, next);
    }
}

/* Runs other threads until this one is ready again. */
static void suspend(void) {
    Worker *self = running;
    unsigned rank = gpupp_emu_now.rank;
    Fiber *next = choose_next();
    if (next != &self->fiber)
        gpupp_fiber_switch(&self->fiber, next);
    become(rank);
}

void gpupp_emu_barrier(const char *file, int line) {
    if (block.barrier_count++ == 0) {
        block.barrier_file = file;
        block.barrier_line = line;
    } else if (line != block.barrier_line ||
               (file != block.barrier_file && strcmp(file, block.barrier_file) != 0)) {
        gpupp_grid_fault("reached the barrier at %s:%d while others wait at the one at %s:%d", file,
                         line, block.barrier_file, block.barrier_line);
    }
    enqueue(&block.at_barrier, running);
    release_barrier_if_full();
    suspend();
}

unsigned long long gpupp_emu_shuffle(unsigned warp_size, unsigned long long mask,
                                     unsigned long long word, unsigned source) {
    Worker *self = running;
    Group *group = &block.groups[gpupp_emu_now.rank / GROUP_SIZE];
    unsigned lane = gpupp_emu_now.rank % GROUP_SIZE;
    unsigned first_lane = lane & ~(warp_size - 1);
    self->mask = mask << first_lane;
    self->source = source < warp_size ? first_lane + source : GROUP_SIZE;
    self->word = word;
    if (!(self->mask >> lane & 1))
        gpupp_grid_fault("is not in the mask %#llx of its own shuffle", mask);
    group->workers[lane] = self;
    group->shuffling |= UINT64_C(1) << lane;
    release_shuffle_if_full(group, self->mask);
    suspend();
    return self->received;
}

void gpupp_emu_yield(void) {
    enqueue(&block.yielded, running);
    suspend();
}

void gpupp_emu_end_thread(void) {
    Worker *self = running;
    finish_thread();
    Fiber *next = choose_next();
    self->is_started = false;
    make_idle(self);
    gpupp_fiber_abandon(&self->fiber, next);
}

void gpupp_emu_claim_shared(gpupp_emu_shared *shared, unsigned long bytes) {
    if (!shared->memory)
        shared->memory = gpupp_heap_new_block(bytes);
    if (!shared->memory)
        gpupp_grid_fault("needs %lu bytes of shared memory, which the host lacks", bytes);
    gpupp_heap_scramble(shared->memory, bytes);
    shared->block_serial = gpupp_emu_now.block_serial;
}

static void number_threads(const unsigned size[3]) {
    grid.threads = 0;
    for (unsigned z = 0; z < size[2]; z++)
        for (unsigned y = 0; y < size[1]; y++)
            for (unsigned x = 0; x < size[0]; x++)
                memcpy(grid.indices[grid.threads++], (unsigned[]){x, y, z}, sizeof *grid.indices);
}

const char *gpupp_grid_run(const gpupp_kernel *kernel, const LaunchShape *shape, void **arguments,
                           char *dynamic_shared, uint64_t seed) {
    grid.kernel = kernel;
    grid.arguments = arguments;
    grid.shared_bytes = shape->shared_bytes;
    grid.blocks_left = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    grid.order = order_new(grid.blocks_left, seed);
    grid.starts_in_order = shape->starts_in_order;
    number_threads(shape->block);
    memcpy(gpupp_emu_now.block_size, shape->block, sizeof shape->block);
    memcpy(gpupp_emu_now.grid_size, shape->grid, sizeof shape->grid);
    gpupp_emu_now.dynamic_shared = dynamic_shared;

    running = take_idle_worker();
    if (!running)
        return "the host has no memory for a thread's stack";
    gpupp_fiber_adopt(&host);
    gpupp_fiber_switch(&host, &running->fiber);
    return grid.fault[0] ? grid.fault : NULL;
}
