// Launches the kernels of radix.cuh, as a generated stub would.
#include "radix.cuh"
#include "sort.h"

#include <gpupp/abi/library.h>

namespace gpupp::radix {
namespace {

constexpr const char *place = "gpupp_sort";

template <auto kernel> gpupp_site &site_of(const char *name) {
    static gpupp_site site = {.abi_version = GPUPP_ABI_VERSION,
                              .place = place,
                              .name = name,
                              .mapping = {GPUPP_LEVEL_GLOBAL, GPUPP_FIT_LOOP, 1, ""},
                              .traits = GPUPP_ORDER_SHOWS | GPUPP_TRUSTED,
                              .unroll = 1,
                              .kernels = {kernel_handle<kernel>()}};
    return site;
}

gpupp_launch shaped(gpupp_launch launch, count blocks) {
    launch.clauses.block_axes = launch.clauses.grid_axes = 1;
    launch.clauses.block_size[0] = threads;
    launch.clauses.grid_size[0] = (long)blocks;
    return launch;
}

template <class Ordering> Ordering ordering_of(const Sorted &sorted) {
    using Key = typename Ordering::Key;
    return {Key(Key(sorted.is_signed) << (8 * sizeof(Key) - 1))};
}

struct workspace {
    size_t zeroed, key_bytes, bytes;
    char *memory;

    workspace(const Sorted &sorted, count tiles)
        : zeroed(sizeof(tally) + tiles * digits * sizeof(count)),
          key_bytes((sorted.count * sorted.key_size + 255) / 256 * 256),
          bytes(zeroed + key_bytes + sorted.count * sorted.value_size),
          memory((char *)gpupp_borrow(place, bytes, zeroed)) {}
};

// The host's run needs both arrays, and may change them.
template <class Ordering, class Key = typename Ordering::Key>
int count_or_decline(gpupp_launch *launch, const Sorted &sorted, tally *all) {
    constexpr count most_blocks = 1024;
    const count n = sorted.count,
                blocks = n / (8 * threads) < most_blocks ? n / (8 * threads) + 1 : most_blocks;
    *launch = shaped(*launch, blocks);
    gpupp::stub stub(site_of<count_digits<Ordering>>("sort_count"), launch);
    stub.covers({blocks * threads});
    Key *keys = (Key *)sorted.keys;
    char *values = (char *)sorted.values;
    const long value_bytes = sorted.count * (long)sorted.value_size;
    gpupp_array arrays[2];
    describe(arrays[0], "keys", keys).reads(0, sorted.count).writes(0, all ? 0 : sorted.count);
    describe(arrays[1], "values", values)
        .reads(0, all ? 0 : value_bytes)
        .writes(0, all ? 0 : value_bytes);
    stub.uses(arrays);
    return stub.run(keys, n, ordering_of<Ordering>(sorted), all);
}

template <class Ordering, bool HasValues, class Key = typename Ordering::Key>
void run_pass(gpupp_launch launch, const Sorted &sorted, const workspace &work, count tiles,
              unsigned pass) {
    gpupp_site &site = site_of<move_keys<Ordering, HasValues>>("sort_pass");
    launch = shaped(launch, tiles);
    gpupp_offloads(&site, &launch);
    gpupp::stub stub(site, &launch);
    stub.covers({tiles * threads});
    Key *keys[] = {(Key *)sorted.keys, (Key *)(work.memory + work.zeroed)};
    char *values[] = {(char *)sorted.values, work.memory + work.zeroed + work.key_bytes};
    const bool returns = pass % 2;
    const long n = sorted.count, value_bytes = n * (long)sorted.value_size;
    gpupp_array arrays[2];
    describe(arrays[0], "keys", keys[0]).reads(0, returns ? 0 : n).fills(0, returns ? n : 0);
    describe(arrays[1], "values", values[0])
        .reads(0, returns ? 0 : value_bytes)
        .fills(0, returns ? value_bytes : 0);
    stub.uses(arrays);
    if (stub.run(keys[returns], keys[!returns], values[returns], values[!returns],
                 sorted.value_size, (count)n, ordering_of<Ordering>(sorted), pass,
                 (tally *)work.memory))
        gpupp_site_error(&site, "the device could not finish the sort");
}

template <class Ordering, bool HasValues, class Key = typename Ordering::Key>
bool sort(gpupp_launch *launch, const Sorted &sorted) {
    if (!gpupp_offloads(&site_of<count_digits<Ordering>>("sort_count"), launch))
        return true;
    if (launch->clauses.stays_on_host)
        return count_or_decline<Ordering>(launch, sorted, nullptr);
    const count tiles = (sorted.count - 1) / tile_size<Key, HasValues> + 1;
    const workspace work(sorted, tiles);
    gpupp_launch own = *launch;
    own.data_may_stay = true;
    const bool is_declined = count_or_decline<Ordering>(&own, sorted, (tally *)work.memory);
    for (unsigned pass = 0; pass < passes<Key> && !is_declined; pass++)
        run_pass<Ordering, HasValues>(pass + 1 < passes<Key> ? own : *launch, sorted, work, tiles,
                                      pass);
    gpupp_give_back(work.memory, work.bytes);
    if (!is_declined)
        return false;
    gpupp_host_loop_done(&own);
    launch->clauses.stays_on_host = true;
    return sort<Ordering, HasValues>(launch, sorted);
}

template <class Ordering> bool sort(gpupp_launch *launch, const Sorted &sorted) {
    return sorted.value_size ? sort<Ordering, true>(launch, sorted)
                             : sort<Ordering, false>(launch, sorted);
}

} // namespace
} // namespace gpupp::radix

bool gpupp_sort_on_device(gpupp_launch *launch, const Sorted *sorted) {
    using namespace gpupp::radix;
    switch (sorted->key_size) {
    case 1: return sort<ordering<unsigned char, false>>(launch, *sorted);
    case 2: return sort<ordering<unsigned short, false>>(launch, *sorted);
    case 4:
        return sorted->is_real ? sort<ordering<unsigned, true>>(launch, *sorted)
                               : sort<ordering<unsigned, false>>(launch, *sorted);
    default:
        return sorted->is_real ? sort<ordering<unsigned long, true>>(launch, *sorted)
                               : sort<ordering<unsigned long, false>>(launch, *sorted);
    }
}
