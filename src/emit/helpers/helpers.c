#include "emit/helpers/helpers.h"

#include "emit/helpers/words.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Helpers *helpers;
    const char *prefix, *capitals; /* in place of "gpupp" and "GPUPP" */
    Map chosen;                    /* the text of each piece, in CUDA's own words */
    Map written;
    PieceVec for_complex; /* those that wait to see whether it is used */
} Copier;

static const char *const in_cuda[][2] = {
    {"thread_index(0)", "threadIdx.x"},
    {"thread_index(1)", "threadIdx.y"},
    {"thread_index(2)", "threadIdx.z"},
    {"block_index(0)", "blockIdx.x"},
    {"block_index(1)", "blockIdx.y"},
    {"block_index(2)", "blockIdx.z"},
    {"block_size(0)", "blockDim.x"},
    {"block_size(1)", "blockDim.y"},
    {"block_size(2)", "blockDim.z"},
    {"grid_size(0)", "gridDim.x"},
    {"grid_size(1)", "gridDim.y"},
    {"grid_size(2)", "gridDim.z"},
    {"barrier()", "__syncthreads()"},
    {"fence_device()", "__threadfence()"},
    {"fence_system()", "__threadfence_system()"},
    {"GPUPP_DEVICE ", "__device__ __forceinline__ "},
    {"GPUPP_ANYWHERE ", "__host__ __device__ __forceinline__ "},
    {"GPUPP_UNROLL\n", "#pragma unroll\n"},
    {"GPUPP_UNROLL_BY_2\n", "#pragma unroll 2\n"},
    {"GPUPP_NO_UNROLL\n", "#pragma unroll 1\n"},
};

/* Returns what follows it. */
static const char *write_shared(Text *out, const char *macro) {
    const char *type = strchr(macro, '(') + 1, *end = strstr(type, ");"), *comma = end;
    while (*comma != ',')
        comma--;
    text_printf(out, "__shared__ %.*s%.*s", (int)(comma - type), type, (int)(end - comma - 1),
                comma + 1);
    return end + 1;
}

/* In the user's code, only what `gpupp::` qualifies is a primitive. */
static const char *in_cudas_words(Arena *arena, const char *code, bool is_users) {
    Text out = text_new(arena);
    const char *done = code;
    for (Word word = next_word(code); word.kind != WORD_END;
         word = next_word(word.end > done ? word.end : done)) {
        const bool is_qualified = starts_with(word.begin, "gpupp::");
        const char *name = word.begin + (is_qualified ? strlen("gpupp::") : 0);
        if (word.kind != WORD_NAME)
            continue;
        if (word_is(word, "GPUPP_SHARED")) {
            text_append_bytes(&out, done, (size_t)(word.begin - done));
            done = write_shared(&out, word.begin);
        }
        for (size_t i = 0; i < COUNT_OF(in_cuda) && (is_qualified || !is_users); i++) {
            if (!starts_with(name, in_cuda[i][0]))
                continue;
            text_append_bytes(&out, done, (size_t)(word.begin - done));
            text_append(&out, in_cuda[i][1]);
            done = name + strlen(in_cuda[i][0]);
        }
    }
    text_append(&out, done);
    return text_string(&out);
}

static const PieceVec *pieces_named(const Copier *copier, Word word) {
    static const PieceVec none = {0};
    const PieceVec *found =
        map_get_string(&copier->helpers->by_name, word_text(copier->arena, word));
    return found ? found : &none;
}

static void choose(Copier *copier, Piece *piece);

/* `user` is NULL for the generated code, which sees all headers. */
static void choose_named(Copier *copier, Word word, const Piece *user) {
    const bool may_call = *word.end == '(' || *word.end == '<' || !user || strchr(user->text, '\\');
    VEC_EACH (item, *pieces_named(copier, word)) {
        Piece *piece = *item;
        if ((user && !map_get(&user->header->visible, piece->header)) ||
            (piece->is_function && !may_call))
            continue;
        if (piece->is_for_complex)
            VEC_PUSH(copier->arena, copier->for_complex, piece);
        else
            choose(copier, piece);
    }
}

static void choose(Copier *copier, Piece *piece) {
    if (map_get(&copier->chosen, piece))
        return;
    const char *text = in_cudas_words(copier->arena, piece->text, false);
    map_put(copier->arena, &copier->chosen, piece, (void *)text);
    for (Word word = next_word(text); word.kind != WORD_END; word = next_word(word.end)) {
        const bool is_member = word.begin - text > 2 && word.begin[-2] != '.' &&
                               (word.begin[-1] == '.' || starts_with(word.begin - 2, "->"));
        if (word.kind == WORD_NAME && !is_member)
            choose_named(copier, word, piece);
    }
}

static void choose_for_complex(Copier *copier) {
    const PieceVec *complex = map_get_string(&copier->helpers->by_name, "complex");
    for (size_t i = 0; i < copier->for_complex.count && map_get(&copier->chosen, complex->items[0]);
         i++)
        choose(copier, copier->for_complex.items[i]);
}

static bool is_space(const Copier *copier, Word word) {
    return starts_with(word.end, "::") &&
           map_get_string(&copier->helpers->spaces, word_text(copier->arena, word));
}

/* A stub keeps gpupp's own, but for a kernel's variant, and for what stands for C's types. */
static bool is_copied(const Copier *copier, Word name, bool is_in_stub) {
    const PieceVec *pieces = pieces_named(copier, name);
    if (!is_in_stub)
        return pieces->count > 0 || is_space(copier, name);
    return word_is(name,
                   "general disjoint one_pass packed walking teamed in_several_passes tiled") ||
           (pieces->count > 0 && pieces->items[0]->header->has_c_meaning);
}

static Text adopted(Copier *copier, const char *code, bool is_in_stub) {
    Text out = text_new(copier->arena);
    const char *done = code;
    for (Word word = next_word(code); word.kind != WORD_END; word = next_word(word.end)) {
        const bool is_capital = starts_with(word.begin, "GPUPP_");
        Word name = word;
        if (starts_with(word.begin, "gpupp::")) {
            name = next_word(word.end + strlen("::"));
            if (!is_copied(copier, name, is_in_stub))
                continue;
            while (is_space(copier, name))
                name = next_word(name.end + strlen("::"));
        } else if (is_in_stub || !(is_capital || starts_with(word.begin, "gpupp_"))) {
            continue;
        }
        choose_named(copier, name, NULL);
        text_append_bytes(&out, done, (size_t)(word.begin - done));
        text_append(&out, is_capital ? copier->capitals : copier->prefix);
        done = word.begin + strlen("gpupp");
    }
    text_append(&out, done);
    return out;
}

static void append_renamed(const Copier *copier, Text *out, const char *text) {
    for (const char *at; (at = strcasestr(text, "gpupp")); text = at + strlen("gpupp")) {
        text_append_bytes(out, text, (size_t)(at - text));
        const char next = at[strlen("gpupp")];
        text_append(out, *at == 'G'                            ? copier->capitals
                         : next == '_' || next == ':' || !next ? copier->prefix
                                                               : "gpupp");
    }
    text_append(out, text);
}

static void change_space(const Copier *copier, Text *out, const char *from, const char *to) {
    if (strcmp(from, to) == 0)
        return;
    if (*from)
        text_append(out, "}\n\n");
    if (*to) {
        text_append(out, "namespace ");
        append_renamed(copier, out, to);
        text_append(out, " {\n\n");
    }
}

static void write_includes(const Copier *copier, Text *head) {
    StringVec names = {0};
    VEC_PUSH(copier->arena, names, "<cuda_runtime.h>");
    VEC_PUSH(copier->arena, names, "<math.h>");
    VEC_PUSH(copier->arena, names, "<stddef.h>");
    VEC_PUSH(copier->arena, names, "<stdint.h>");
    VEC_EACH (piece, copier->helpers->pieces)
        for (size_t i = 0;
             map_get(&copier->chosen, *piece) && i < (*piece)->header->system_includes.count; i++)
            VEC_PUSH(copier->arena, names, (*piece)->header->system_includes.items[i]);
    Map written = {0};
    VEC_EACH (name, names) {
        if (!map_get_string(&written, *name))
            text_line(head, "#include %s", *name);
        map_put_string(copier->arena, &written, *name, head);
    }
    text_gap(head);
}

static Text newly_chosen(Copier *copier) {
    Text out = text_new(copier->arena);
    const char *space = "";
    VEC_EACH (piece, copier->helpers->pieces) {
        const char *text = map_get(&copier->chosen, *piece);
        if (!text || !map_add(copier->arena, &copier->written, *piece))
            continue;
        if (out.size == 0)
            text_append(&out, "// Helpers for the kernels that follow.\n\n");
        change_space(copier, &out, space, (*piece)->space);
        space = (*piece)->space;
        append_renamed(copier, &out, text);
        text_append(&out, "\n");
    }
    change_space(copier, &out, space, "");
    return out;
}

static bool is_taken(const Text *code, const char *prefix) {
    const size_t length = strlen(prefix);
    for (Word word = next_word(text_string(code)); word.kind != WORD_END;
         word = next_word(word.end))
        if (word.kind == WORD_NAME && strncasecmp(word.begin, prefix, length) == 0 &&
            !isalnum((unsigned char)word.begin[length]))
            return true;
    return false;
}

void make_self_contained(const Helpers *helpers, Text *head, Text *device, Text *checks,
                         Text *stubs) {
    Arena *arena = head->arena;
    Copier copier = {arena, helpers, "gpu", .capitals = "GPU"};
    for (int number = 2; is_taken(device, copier.prefix) || is_taken(checks, copier.prefix) ||
                         is_taken(stubs, copier.prefix);
         number++) {
        copier.prefix = arena_printf(arena, "gpu%d", number);
        copier.capitals = arena_printf(arena, "GPU%d", number);
    }
    *stubs = adopted(&copier, text_string(stubs), true);
    Text *const parts[] = {device, checks};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Text kernels =
            adopted(&copier, in_cudas_words(arena, text_string(parts[i]), true), false);
        choose_for_complex(&copier);
        *parts[i] = newly_chosen(&copier);
        text_append(parts[i], text_string(&kernels));
    }
    write_includes(&copier, head);
}
