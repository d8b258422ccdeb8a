#include "emit/emit.h"

#include "emit/device/file.h"
#include "emit/host/file.h"

Outputs emit_outputs(Arena *arena, const Translated *unit, KernelStyle style) {
    KernelsFile kernels = emit_kernels_file(arena, unit->plan, &unit->residency, style);
    Text host = emit_host_file(arena, unit->plan, &unit->residency, &kernels, unit->exports);
    return (Outputs){
        .host = text_string(&host),
        .host_size = host.size,
        .kernels = text_string(&kernels.text),
        .kernels_size = kernels.text.size,
    };
}
