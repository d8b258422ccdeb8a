/* Keeps the user's names where it can. No name is ever hidden by another: a local differs from all
 * that is in scope, and a new global differs from the locals around its first use. */
#include "emit/cxx/reserved.h"
#include "emit/cxx/state.h"

#include <string.h>

static void add(Printer *printer, Map *set, const char *name) {
    map_put_string(printer->arena, set, name, (void *)name);
}

static bool has(const Map *set, const char *name) { return map_get_string(set, name) != NULL; }

static void undefine_if_macro(Printer *printer, const char *name) {
    if (!name_may_be_macro(name) || has(&printer->undefined_macros, name))
        return;
    add(printer, &printer->undefined_macros, name);
    text_line(&printer->undefines, "#undef %s", name);
}

/* What the linker sees must be ASCII, and '$' is an identifier's character only by extension. */
static const char *portable(Arena *arena, const char *name, bool keeps_utf8) {
    Text text = text_new(arena);
    for (; *name; name++) {
        unsigned char byte = (unsigned char)*name;
        if (byte == '$')
            text_append(&text, "S");
        else if (byte >= 0x80 && !keeps_utf8)
            text_printf(&text, "%s%02x", byte >= 0xC0 ? "u" : "", byte);
        else
            text_append_bytes(&text, name, 1);
    }
    return text_string(&text);
}

static const char *legal(Arena *arena, const char *wish, bool keeps_utf8) {
    const char *name = portable(arena, wish, keeps_utf8);
    if (name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z')))
        return arena_printf(arena, "user_%s", name + strspn(name, "_"));
    if (name_is_ours(name))
        return arena_printf(arena, "user_%s", name);
    return name_is_reserved(name) ? arena_printf(arena, "%s_", name) : name;
}

typedef bool IsTaken(const Printer *printer, const char *name);

static const char *numbered(Printer *printer, Map *suffixes, const char *stem) {
    int *last = map_get_string(suffixes, stem);
    if (!last) {
        last = ARENA_NEW(printer->arena, int);
        *last = 1;
        map_put_string(printer->arena, suffixes, stem, last);
    }
    const char *separator = stem[strlen(stem) - 1] == '_' ? "" : "_";
    return arena_printf(printer->arena, "%s%s%d", stem, separator, ++*last);
}

static const char *first_free(Printer *printer, Map *suffixes, const char *stem,
                              IsTaken *is_taken) {
    const char *name = stem;
    while (is_taken(printer, name))
        name = numbered(printer, suffixes, stem);
    undefine_if_macro(printer, name);
    return name;
}

static bool is_taken_for_local(const Printer *printer, const char *name) {
    return has(&printer->scope.visible, name) || has(&printer->scope.library_calls, name) ||
           has(&printer->global_names, name);
}

static bool was_ever_taken(const Printer *printer, const char *name) {
    return has(&printer->scope.ever_used, name) || is_taken_for_local(printer, name);
}

static bool is_taken_for_global(const Printer *printer, const char *name) {
    return has(&printer->library_calls, name) || is_taken_for_local(printer, name);
}

static bool is_taken_for_typedef(const Printer *printer, const char *name) {
    return has(&printer->tags, name) || is_taken_for_global(printer, name);
}

static bool is_taken_for_tag(const Printer *printer, const char *name) {
    return has(&printer->tags, name) || has(&printer->library_calls, name);
}

static const char *new_local(Printer *printer, const char *stem, IsTaken *is_taken) {
    const char *name = first_free(printer, &printer->scope.suffixes, stem, is_taken);
    add(printer, &printer->scope.visible, name);
    add(printer, &printer->scope.ever_used, name);
    return name;
}

const char *print_fresh_name(Printer *printer, const char *wish) {
    const char *stem = name_is_ours(wish) ? wish : legal(printer->arena, wish, true);
    return new_local(printer, stem, was_ever_taken);
}

const char *name_local(Printer *printer, const Symbol *symbol) {
    const char *name = map_get(&printer->scope.names, symbol);
    if (!name) {
        const char *wish = symbol->name && *symbol->name ? symbol->name : "unnamed";
        name = new_local(printer, legal(printer->arena, wish, true), is_taken_for_local);
        map_put(printer->arena, &printer->scope.names, symbol, (void *)name);
    }
    return name;
}

const char *name_label(Printer *printer, const Label *label) {
    const char *name = map_get(&printer->scope.names, label);
    if (!name) {
        name = print_fresh_name(printer, legal(printer->arena, label->name, true));
        map_put(printer->arena, &printer->scope.names, label, (void *)name);
    }
    return name;
}

size_t names_open_block(const Printer *printer) { return printer->scope.declared.count; }

const char *name_declared(Printer *printer, Symbol *symbol) {
    if (!map_get(&printer->scope.names, symbol))
        VEC_PUSH(printer->arena, printer->scope.declared, symbol);
    return name_local(printer, symbol);
}

void names_close_block(Printer *printer, size_t mark) {
    Scope *scope = &printer->scope;
    while (scope->declared.count > mark) {
        const Symbol *symbol = scope->declared.items[--scope->declared.count];
        map_put_string(printer->arena, &scope->visible, map_get(&scope->names, symbol), NULL);
        map_put(printer->arena, &scope->names, symbol, NULL);
    }
}

static const char *new_global(Printer *printer, const char *wish, IsTaken *is_taken, Map *set) {
    const char *stem = legal(printer->arena, wish, false);
    const char *name = first_free(printer, &printer->suffixes, stem, is_taken);
    add(printer, set, name);
    return name;
}

const char *name_global(Printer *printer, const char *wish) {
    return new_global(printer, wish, is_taken_for_global, &printer->global_names);
}

const char *name_typedef(Printer *printer, const char *wish) {
    const char *name = new_global(printer, wish, is_taken_for_typedef, &printer->global_names);
    add(printer, &printer->tags, name);
    return name;
}

const char *print_global_name(Printer *printer, const char *wish) {
    return name_typedef(printer, wish);
}

const char *name_tag(Printer *printer, const char *wish) {
    return new_global(printer, wish, is_taken_for_tag, &printer->tags);
}

bool name_claim_tag(Printer *printer, const char *tag) {
    if (is_taken_for_global(printer, tag))
        return false;
    add(printer, &printer->global_names, tag);
    return true;
}

const char *name_member(Printer *printer, Map *siblings, const char *wish) {
    const char *name = legal(printer->arena, wish, true);
    while (has(siblings, name))
        name = arena_printf(printer->arena, "%s_", name);
    undefine_if_macro(printer, name);
    add(printer, siblings, name);
    return name;
}

const char *name_library_function(Printer *printer, const char *name) {
    if (strstr(name, "::"))
        return name;
    if (has(&printer->scope.visible, name) || has(&printer->global_names, name) ||
        has(&printer->tags, name))
        return arena_printf(printer->arena, "::%s", name);
    add(printer, &printer->scope.library_calls, name);
    add(printer, &printer->library_calls, name);
    return name;
}
