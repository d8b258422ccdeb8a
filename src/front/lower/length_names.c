#include "front/lower/length_names.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char *past_blanks(const char *text) { return text + strspn(text, " \t"); }

static const Type *named_from(Arena *arena, const Type *type, const char *text) {
    text = past_blanks(text);
    const char *close = *text == '[' ? strpbrk(text + 1, "[]\n") : NULL;
    const bool is_array = type->kind == TYPE_ARRAY && type->length > 0;
    if (!close || *close != ']' || type->alias || !(is_array || type->kind == TYPE_POINTER))
        return type;
    const char *word = past_blanks(text + 1), *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    Type *named = ARENA_NEW(arena, Type);
    *named = *type;
    named->target = type->target->kind == TYPE_ARRAY ? named_from(arena, type->target, close + 1)
                                                     : type->target;
    const bool is_flattened = *past_blanks(close + 1) == '[' && type->target->kind != TYPE_ARRAY;
    if (is_array && !is_flattened && isalpha((unsigned char)*word) && past_blanks(end) == close)
        named->length_name = arena_strndup(arena, word, (size_t)(end - word));
    return named;
}

const Type *with_length_names(Arena *arena, const Type *type, const char *name, Place place) {
    if (!name || !place.file || place.offset >= place.file->size)
        return type;
    const char *text = place.file->text + place.offset;
    return starts_with(text, name) ? named_from(arena, type, text + strlen(name)) : type;
}
