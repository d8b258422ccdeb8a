/* Which association a _Generic chooses. libclang does not say, nor does it show their types. */
#include "front/lower/lower.h"

#include <string.h>

static const char *const specifiers[] = {"const", "volatile", "unsigned", "signed",   "long",
                                         "short", "char",     "float",    "double",   "_Complex",
                                         "_Bool", "void",     "__int128", "_Float16", "*"};
enum { SIGNED = 3, CHAR = 6 };

/* A type name, however its words are ordered. */
typedef struct {
    int counts[COUNT_OF(specifiers)];
    const char *tag;
    bool awaits_tag, is_unclear;
} TypeName;

static void add_spelling(Lowering *lower, TypeName *name, CXType type);

static void add_word(Lowering *lower, TypeName *name, const char *word) {
    word = strcmp(word, "complex") == 0 ? "_Complex" : strcmp(word, "bool") == 0 ? "_Bool" : word;
    if (name->awaits_tag) {
        name->tag = word;
        name->awaits_tag = false;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(specifiers); i++)
        if (strcmp(word, specifiers[i]) == 0) {
            name->counts[i]++;
            return;
        }
    const Declared *declared = map_get_string(&lower->declared, word);
    if (strcmp(word, "struct") == 0 || strcmp(word, "union") == 0)
        name->awaits_tag = true;
    else if (declared && declared->latest.kind == CXCursor_TypedefDecl &&
             !macro_named(lower->reader, word))
        add_spelling(lower, name, clang_getCursorType(declared->latest));
    else
        name->is_unclear |= strcmp(word, "int") != 0;
}

static void add_spelling(Lowering *lower, TypeName *name, CXType type) {
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    const char *text = take_string(lower->arena, clang_getTypeSpelling(type));
    Lexer lexer = {.text = text, .size = strlen(text)};
    for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
        const char *word = token_spelling(lower->arena, text, token);
        /* In a canonical type, a typedef's name stands for a record without a tag. */
        name->awaits_tag |= map_get_string(&lower->declared, word) != NULL;
        add_word(lower, name, word);
    }
}

static bool same_name(TypeName a, TypeName b) {
    a.counts[SIGNED] *= a.counts[CHAR];
    b.counts[SIGNED] *= b.counts[CHAR];
    return memcmp(a.counts, b.counts, sizeof a.counts) == 0 &&
           strcmp(a.tag ? a.tag : "", b.tag ? b.tag : "") == 0;
}

/* Moves past the next ',' outside brackets. Returns false at the closing ')'. */
static bool skip_expression(Spelling *spelling) {
    int depth = 0;
    for (const FileToken *token = spelling_next(spelling); token; token = spelling_next(spelling)) {
        depth += token_nesting(spelling->file->source.text, token->token);
        if (depth < 0 || (depth == 0 && file_token_is(spelling->file, token, ",")))
            return depth == 0;
    }
    return false;
}

static Node *association_by_text(Lowering *lower, const Node *selection) {
    TypeName wanted = {0};
    CXType type = clang_getCanonicalType(node_clang_type(selection->children.items[0]));
    add_spelling(lower, &wanted, clang_getUnqualifiedType(type));
    Spelling spelling = spelling_of(lower->reader, selection);
    spelling_next(&spelling);
    spelling_next(&spelling);
    size_t count = 0, match = 0, fallback = 0;
    bool is_unclear = false;
    while (skip_expression(&spelling)) {
        TypeName name = {0};
        const FileToken *token = spelling_next(&spelling);
        count++;
        if (file_token_is(spelling.file, token, "default")) {
            fallback = count;
            continue;
        }
        for (; token && !file_token_is(spelling.file, token, ":"); token = spelling_next(&spelling))
            add_word(lower, &name,
                     token_spelling(lower->arena, spelling.file->source.text, token->token));
        is_unclear |= name.is_unclear;
        if (!name.is_unclear && same_name(name, wanted))
            match = count;
    }
    size_t chosen = match ? match : is_unclear ? 0 : fallback;
    if (wanted.is_unclear || chosen == 0 || count + 1 != selection->children.count)
        return NULL;
    return selection->children.items[chosen];
}

Node *chosen_association(Lowering *lower, const Node *selection) {
    CXType type = node_clang_type(selection);
    int64_t value = 0, candidate = 0;
    bool is_constant = node_constant(selection, &value);
    Node *found = NULL;
    size_t count = 0;
    for (size_t i = 1; i < selection->children.count; i++) {
        Node *arm = selection->children.items[i];
        if (!clang_equalTypes(node_clang_type(arm), type))
            continue;
        if (is_constant && node_stripped(arm)->kind == CXCursor_IntegerLiteral &&
            node_constant(arm, &candidate) && candidate == value)
            return arm;
        found = arm;
        count++;
    }
    if (count == 1)
        return found;
    found = association_by_text(lower, selection);
    return found && clang_equalTypes(node_clang_type(found), type) ? found : NULL;
}
