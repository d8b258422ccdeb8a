#include "base/held.h"

#include <gpupp/abi/independence.h>

_Thread_local Holding gpupp_own_holding;

void gpupp_hold_loads(const char *name) { gpupp_holding()->loads_name = name; }

void gpupp_hold(const char *name, const volatile void *address, size_t size, int is_changed) {
    const Range range = range_at(address, size);
    Holding *holding = gpupp_holding();
    Held *const all = holding->values.items;
    const size_t count = holding->values.count;
    if (count > 0 && all[count - 1].name == name && all[count - 1].range.end == range.begin)
        all[count - 1].range.end = range.end;
    else
        LIST_ADD(holding->values, (Held){name, range, is_changed});
}
