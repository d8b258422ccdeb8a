#include "emit/host/file.h"

#include "emit/common/spelling.h"
#include "emit/host/guards.h"
#include "emit/host/statics.h"

#include <gpupp/abi/host.h>

/* What goes before the user's first line, and after the last, where all of file scope is visible.
 */
typedef struct {
    Arena *arena;
    Text head, tail;
    const Unit *unit;
    const Map *exports;
    Map own_globals, addresses;
} Frame;

static void define_accessor(Frame *frame, const char *linkage, const char *name,
                            const Symbol *symbol) {
    Text *out = &frame->tail;
    const Function *function = symbol->addressed;
    if (!function) {
        text_line(out, "%s void *%s(void) { return GPUPP_POINTER(&%s); }", linkage, name,
                  symbol->name);
        return;
    }
    const bool is_declared = function->unit == frame->unit->file;
    if (!is_declared)
        text_line(out, "extern void gpupp_extern_%s(void) __asm__(\"%s\");", function->name,
                  function->name);
    text_line(out, "%s void *%s(void) { GPUPP_RETURN_ADDRESS_OF(%s%s); }", linkage, name,
              is_declared ? "" : "gpupp_extern_", function->name);
}

static void define_exports(Frame *frame, const Exports *exports) {
    VEC_EACH (symbol, exports->symbols) {
        if ((*symbol)->unit != frame->unit->file)
            continue;
        const char *name = map_get(&exports->names, *symbol);
        text_line(&frame->tail, "GPUPP_HIDDEN void *%s(void);", name);
        define_accessor(frame, "GPUPP_HIDDEN", name, *symbol);
    }
}

/* The launch may come before the variable's declaration, or under a local of the same name. */
static const char *global_address(void *context, const Symbol *symbol) {
    Frame *frame = context;
    char *address = map_get(&frame->addresses, symbol);
    if (address)
        return address;
    const char *name = symbol->name;
    const char *exported = map_get(frame->exports, symbol);
    if (exported && symbol->unit != frame->unit->file) {
        address = arena_printf(frame->arena, "%s()", exported);
        text_line(&frame->head, "GPUPP_HIDDEN void *%s(void);", exported);
    } else if (symbol->addressed || map_get(&frame->own_globals, symbol)) {
        address = arena_printf(frame->arena, "gpupp_address_of_%s()", name);
        text_line(&frame->head, "static void *gpupp_address_of_%s(void);", name);
        define_accessor(frame, "static", arena_printf(frame->arena, "gpupp_address_of_%s", name),
                        symbol);
    } else {
        address = arena_printf(frame->arena, "gpupp_extern_%s", name);
        text_line(&frame->head, "extern %schar %s[] __asm__(\"%s\");",
                  symbol->is_thread_local ? "__thread " : "", address, name);
    }
    map_put(frame->arena, &frame->addresses, symbol, address);
    return address;
}

static void emit_layout_check(Frame *frame, const Record *record) {
    Arena *arena = frame->arena;
    const char *type =
        record->tag
            ? arena_printf(arena, "%s %s", record->is_union ? "union" : "struct", record->tag)
            : record->name;
    text_line(&frame->tail, "GPUPP_SAME_LAYOUT(sizeof(%s) == %lld);", type,
              (long long)record->size);
    VEC_EACH (field, record->fields)
        if (field->name && !field->is_bit_field && field->bit_offset > 0)
            text_line(&frame->tail, "GPUPP_SAME_LAYOUT(__builtin_offsetof(%s, %s) == %lld);", type,
                      field->name, (long long)field->bit_offset / 8);
}

static void emit_layout_checks(Frame *frame, const Unit *unit, const RecordVec *used) {
    Map is_used = {0};
    VEC_EACH (record, *used)
        map_put(frame->arena, &is_used, *record, frame);
    VEC_EACH (record, unit->records)
        if (map_get(&is_used, *record))
            emit_layout_check(frame, *record);
}

/* A link of gpupp-cc's joins units only if it wraps nothing. */
static void emit_replacement_checks(Frame *frame, const FunctionVec *trusted) {
    if (trusted->count == 0)
        return;
    Text *out = &frame->tail;
    StringVec names = {0};
    VEC_EACH (function, *trusted)
        VEC_PUSH(frame->arena, names, arena_printf(frame->arena, "\"%s\"", (*function)->name));
    VEC_PUSH(frame->arena, names, "0");
    text_open(out, "GPUPP_AT_START(gpupp_check_functions)");
    text_list(out, "static const char *const gpupp_names[] = {", &names, "};");
    text_line(out, "GPUPP_IF_INTERPOSED(gpupp_names);");
    text_close(out, "");
    VEC_EACH (function, *trusted)
        if (!unit_reaches(frame->unit, (*function)->unit))
            text_line(out, "GPUPP_IF_WRAPPED(%s)", (*function)->name);
}

/* A time loop's body may be a launch, so it is wrapped first. */
static void wrap_launches(Edits *edits, Frame *frame, const UnitPlan *plan,
                          const Residency *residency, const char *tag, bool of_time_loops) {
    StubCall offer = {0};
    VEC_EACH (launch, plan->launches) {
        const Nest *nest = (*launch)->outer.nest;
        if (of_time_loops != (nest->host_loop != NULL))
            continue;
        const char *stub = stub_name(frame->arena, *launch, tag);
        emit_stub_prototype(&frame->head, *launch, stub);
        const StubCall call = {*launch, stub, global_address, frame};
        if (!(*launch)->offer)
            wrap_launch(edits, offer.launch ? &offer : NULL, &call,
                        map_get(&residency->staying, nest_as_written(nest)));
        offer = (*launch)->offer ? call : (StubCall){0};
    }
}

Text emit_host_file(Arena *arena, const UnitPlan *plan, const Residency *residency,
                    const KernelsFile *kernels, const Exports *exports) {
    const Unit *unit = plan->unit;
    Frame frame = {.arena = arena,
                   .head = text_new(arena),
                   .tail = text_new(arena),
                   .unit = unit,
                   .exports = &exports->names};
    VEC_EACH (global, unit->globals)
        map_put(arena, &frame.own_globals, *global, *global);
    Text *out = &frame.head;
    text_line(out, "/* Generated by gpupp from %s. Edit that file, not this one. */",
              comment_text(arena, unit->file->path));
    text_line(out, "#define GPUPP_GENERATED_FOR %d", GPUPP_ABI_VERSION);
    text_line(out, "#include <gpupp/abi/host.h>");
    text_line(out, "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"");
    if (unit->file->passage_count > 0)
        text_line(out, "GPUPP_HOLDS_HEADERS");
    if (plan->awaits_link)
        text_line(out, "GPUPP_AWAITS_LINK;");
    if (plan->needs_allocation_sizes || residency->needs_allocation_sizes)
        text_line(out, "GPUPP_TRACK_ALLOCATIONS;");

    Edits edits = {.arena = arena, .file = unit->file};
    VEC_EACH (function, unit->functions)
        edits_survey(&edits, (*function)->body);
    declare_statics(&edits, &frame.tail, unit);
    declare_entries(&frame.tail, residency);
    wrap_guards(&edits, out, residency, global_address, &frame);
    VEC_EACH (stmt, plan->host_directives)
        wrap_host_directive(&edits, *stmt, map_get(&residency->staying, *stmt));
    wrap_launches(&edits, &frame, plan, residency, kernels->tag, true);
    wrap_launches(&edits, &frame, plan, residency, kernels->tag, false);
    define_exports(&frame, exports);
    emit_replacement_checks(&frame, &residency->trusted);
    emit_layout_checks(&frame, unit, &kernels->records);

    edits_apply(&edits, out);
    if (frame.tail.size)
        text_printf(out, "\n/* Added by gpupp. */\n%s", text_string(&frame.tail));
    return *out;
}
