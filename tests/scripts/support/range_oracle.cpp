// Runs random loops on the host, and holds what their stubs say against what they really touch.
// range_inference.py writes loops.inc.
#include <gpupp/stub/stub.cuh>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <vector>

namespace {

struct Inputs {
    int n, m, s, flag;
    unsigned u;
    size_t z;
};

struct Use {
    long first_iteration, last_writer = 0;
    bool is_shared = false, is_written = false;
};

constexpr long most_steps = 3000, largest_array = 1L << 36;
int *const origins[2] = {(int *)(1L << 44), (int *)(1L << 45)};
unsigned char data[256];

struct Touch {
    const int *pointer;
    bool is_write;
    long iteration;
};

std::vector<Touch> touches;
sigjmp_buf give_up;
long steps, iteration;
std::map<long, Use> used[2];
bool was_read[2];
gpupp_bytes read_bytes[2];

void step() {
    if (++steps > most_steps)
        siglongjmp(give_up, 1);
}

int touch(const int *pointer, bool is_write) {
    touches.push_back({pointer, is_write, iteration});
    return 0;
}

bool note(const Touch &touch) {
    const int array = (size_t)touch.pointer > (size_t)origins[0] / 2 * 3;
    const long offset = (long)((size_t)touch.pointer - (size_t)origins[array]);
    if (offset < -largest_array || offset > largest_array)
        return false;
    Use &use = used[array].emplace(offset, Use{touch.iteration}).first->second;
    use.is_shared |= use.first_iteration != touch.iteration;
    use.is_written |= touch.is_write;
    use.last_writer = touch.is_write ? touch.iteration : use.last_writer;
    // What an iteration has itself written need not come from the host.
    if (use.last_writer != touch.iteration) {
        gpupp_bytes &range = read_bytes[array];
        range = {was_read[array] ? std::min(range.begin, offset) : offset,
                 was_read[array] ? std::max(range.end, offset + 4) : offset + 4};
        was_read[array] = true;
    }
    return true;
}

#define READ(pointer, index) touch((pointer) + (index), false)
#define WRITE(pointer, index, value) ((void)(value), touch((pointer) + (index), true))
#define STEP step();
#define ITERATION iteration++;

struct Trips {
    unsigned long long trips;
};

struct Case {
    int line;
    bool was_refused;
    void (*run)(int, int, int, int, unsigned, size_t, int *, int *, const unsigned char *);
    void (*describe)(int, int, int, int, unsigned, size_t, int *, int *, const unsigned char *,
                     gpupp_array *);
};

#include "loops.inc"

bool holds(gpupp_bytes range, long begin, long end) {
    return range.begin <= begin && end <= range.end;
}

const char *fault_in(const gpupp_array &array, int number) {
    const std::map<long, Use> &uses = used[number];
    const gpupp_bytes read = read_bytes[number];
    if (was_read[number] && !(array.access & GPUPP_READS_ANYWHERE) &&
        !(array.access & GPUPP_READS && holds(array.read, read.begin, read.end)))
        return "a read is left out";
    long written = 0;
    for (const auto &[offset, use] : uses) {
        written += use.is_written ? 4 : 0;
        if (use.is_written && !(array.access & GPUPP_WRITES_ANYWHERE) &&
            !(array.access & GPUPP_WRITES && holds(array.written, offset, offset + 4)))
            return "a write is left out";
    }
    if (array.access & GPUPP_WRITES_ALL && written != array.written.end - array.written.begin)
        return "not all of it is written";
    gpupp_bytes all = {0, 0};
    if (!uses.empty())
        all = {uses.begin()->first, uses.rbegin()->first + 4};
    for (gpupp_bytes range : {array.read, array.written})
        if (!(array.access & GPUPP_MAY_OVERREACH) && range.begin < range.end &&
            !holds(all, range.begin, range.end))
            return "a range overreaches, and does not say so";
    return nullptr;
}

bool runs(const Case &loop, const Inputs &in) {
    steps = iteration = 0;
    touches.clear();
    for (int array = 0; array < 2; array++) {
        used[array].clear();
        was_read[array] = false;
    }
    if (sigsetjmp(give_up, 1))
        return false;
    loop.run(in.n, in.m, in.s, in.flag, in.u, in.z, origins[0], origins[1], data);
    return iteration > 0 && touches.size() < most_steps &&
           std::all_of(touches.begin(), touches.end(), note);
}

bool iterations_meet() {
    for (const auto &uses : used)
        for (const auto &[offset, use] : uses)
            if (use.is_shared && use.is_written)
                return true;
    return false;
}

struct Tally {
    long arrays, exact, faults;
} tally;

bool check(const Case &loop, const Inputs &in) {
    gpupp_array arrays[3] = {}, none = {};
    loop.describe(in.n, in.m, in.s, in.flag, in.u, in.z, origins[0], origins[1], data, arrays);
    for (int number = 0; number < 2; number++) {
        const gpupp_array *array = &none;
        for (const gpupp_array &candidate : arrays)
            if (candidate.name && strcmp(candidate.name, number ? "b" : "a") == 0)
                array = &candidate;
        tally.arrays += !used[number].empty();
        tally.exact += !used[number].empty() && !(array->access & GPUPP_MAY_OVERREACH);
        if (const char *fault = fault_in(*array, number)) {
            printf("loops.c:%d: '%c': %s with n=%d m=%d s=%d flag=%d u=%u z=%zu\n", loop.line,
                   "ab"[number], fault, in.n, in.m, in.s, in.flag, in.u, in.z);
            return false;
        }
    }
    return true;
}

} // namespace

extern "C" void gpupp_load(void *to, const volatile void *from, size_t size, int) {
    memcpy(to, (const void *)from, size);
}

int main() {
    // Division by zero and signed overflow trap, and such inputs are skipped.
    for (int trap : {SIGFPE, SIGILL, SIGTRAP})
        signal(trap, [](int) { siglongjmp(give_up, 1); });
    std::mt19937 random(1);
    const auto between = [&](int low, int high) {
        return low + (int)(random() % (high - low + 1));
    };
    for (unsigned char &byte : data)
        byte = (unsigned char)between(0, 5);

    for (const Case &loop : cases) {
        bool has_met = false, has_run = false;
        for (int trial = 0; trial < 120; trial++) {
            const int most = trial < 90 ? 7 : 30;
            const Inputs in = {
                between(-1, most), between(-2, most),          between(-3, 4),
                between(0, 2),     (unsigned)between(0, most), (size_t)between(0, most)};
            if (!runs(loop, in))
                continue;
            has_run |= iteration > 10 && !(used[0].empty() && used[1].empty());
            has_met |= iterations_meet();
            if (!check(loop, in)) {
                tally.faults++;
                break;
            }
        }
        if (loop.was_refused && has_run && !has_met) {
            printf("loops.c:%d: refused, but its iterations never meet\n", loop.line);
            tally.faults++;
        }
    }
    printf("%ld arrays, %ld%% exact, %ld faults\n", tally.arrays, 100 * tally.exact / tally.arrays,
           tally.faults);
    return tally.faults != 0;
}
