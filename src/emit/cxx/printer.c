#include "emit/cxx/state.h"

Printer *printer_new(Arena *arena, Calls *calls, Backend backend, StmtHook *hook, void *context) {
    Printer *printer = ARENA_NEW(arena, Printer);
    *printer = (Printer){.arena = arena,
                         .calls = calls,
                         .backend = backend,
                         .hook = hook,
                         .hook_context = context,
                         .globals.definition = text_new(arena),
                         .expected = uses_of(arena, NULL, NULL, NULL),
                         .undefines = text_new(arena),
                         .types = text_new(arena),
                         .constant_lines = text_new(arena)};
    return printer;
}

void printer_begin(Printer *printer, PrintSide side) {
    printer->scope = (Scope){.is_stub = side == PRINT_STUB};
}

void printer_import(Printer *printer, const Symbol *symbol) {
    map_put(printer->arena, &printer->scope.imports, symbol, (void *)symbol);
    name_local(printer, symbol);
}

void printer_mark_parallel(Printer *printer, const Stmt *loop) {
    map_put(printer->arena, &printer->parallel_loops, loop, (void *)loop);
}

const char *print_name(Printer *printer, const Symbol *symbol) {
    if (symbol_is_embedded(symbol) && !map_get(&printer->scope.imports, symbol))
        return use_embedded(printer, symbol);
    return name_local(printer, symbol);
}

RecordVec printer_records(const Printer *printer) { return printer->asserted; }
