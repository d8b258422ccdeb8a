/* The typed program. It outlives the parse, and holds host code as well as loop bodies.
 *
 * Every conversion is a node, array decay included; loads and parentheses are not. No node has two
 * parents. What the front end cannot express is an UNSUPPORTED node, which is an error only if a
 * kernel reaches it.
 *
 * What the front end returns is never changed. A launch rewrites copies of its statements, which
 * share the symbols, types and directives of the original. */
#pragma once

#include "base/dialect.h"
#include "base/map.h"
#include "directive/directive.h"
#include "ir/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Symbol Symbol;
typedef struct Function Function;
typedef VEC(Expr *) ExprVec;
typedef VEC(Stmt *) StmtVec;
typedef VEC(Symbol *) SymbolVec;

typedef enum {
    STORAGE_LOCAL,
    STORAGE_PARAMETER, /* its type has decayed */
    STORAGE_STATIC,    /* at file scope, or in `owner` */
    STORAGE_EXTERNAL,  /* one symbol across all files */
} Storage;

/* A variable. Symbols are compared by address; names may repeat. */
struct Symbol {
    const char *name;
    const Type *type;
    Place place;
    Storage storage;
    Function *owner;        /* NULL at file scope */
    const SourceFile *unit; /* the .c file whose parse first declared it */
    bool is_register, is_thread_local, has_cleanup;
    bool is_address_taken;      /* by & or by decay, anywhere in the visible code */
    bool may_be_hidden;         /* a global that some code names where a local may have its name */
    Expr *constant_initializer; /* of a const object with static storage, if it is visible */
    const Expr *known_value;    /* of a const automatic integer, as an EXPR_INTEGER; or NULL */
    /* For a symbol that holds a dimension of a variable-length array as it was at the array's
     * declaration: C text that recovers it there, such as "sizeof m[0] / sizeof m[0][0]". */
    const char *host_text;
    const char *stands_for; /* what messages call a symbol that has replaced an expression */
    const Symbol *original; /* what it is a copy of, at any remove; or NULL */
    /* Of those that a pass has made. */
    const Function *addressed; /* it is a global that holds the host's address of this */
    bool is_snapshot;          /* it holds what something was before the launch */
    bool is_lasting;           /* the host needs its last value, at `host_text` */
};

/* The objects of a kernel whose methods a pass may call. */
typedef enum { HELPER_NONE, HELPER_WATCH, HELPER_BOUNDS, HELPER_TEAM, HELPER_ORDER } Helper;

/* One per function, whichever file it was met in. */
struct Function {
    const char *name; /* libc's own, also where a builtin or <tgmath.h> stands for it */
    Place place;
    const SourceFile *unit; /* the .c file whose parse defined it */
    const Type *result;
    SymbolVec parameters;
    Stmt *body; /* NULL if it is not visible, or if the linker may replace it */
    bool is_static, is_inline, is_weak, is_variadic, is_address_taken;
    bool is_library;      /* from a system header or the compiler, or from <gpupp.h> */
    Helper helper;        /* see LIBRARY_HELPER */
    bool differs_on_host; /* the host compiler takes other #if branches or macro values in it */
};

typedef enum {
    UNARY_PLUS,
    UNARY_NEGATE,
    UNARY_NOT,
    UNARY_COMPLEMENT,
    UNARY_ADDRESS,
    UNARY_DEREFERENCE,
    UNARY_PRE_INCREMENT,
    UNARY_PRE_DECREMENT,
    UNARY_POST_INCREMENT,
    UNARY_POST_DECREMENT,
    UNARY_REAL,
    UNARY_IMAGINARY,
} UnaryOp;

typedef enum {
    BINARY_NONE, /* a plain assignment */
    BINARY_MULTIPLY,
    BINARY_DIVIDE,
    BINARY_REMAINDER,
    BINARY_ADD,
    BINARY_SUBTRACT,
    BINARY_SHIFT_LEFT,
    BINARY_SHIFT_RIGHT,
    BINARY_LESS,
    BINARY_GREATER,
    BINARY_LESS_EQUAL,
    BINARY_GREATER_EQUAL,
    BINARY_EQUAL,
    BINARY_NOT_EQUAL,
    BINARY_BIT_AND,
    BINARY_BIT_XOR,
    BINARY_BIT_OR,
    BINARY_AND,
    BINARY_OR,
    BINARY_COMMA,
} BinaryOp;

typedef enum {
    EXPR_INTEGER,  /* also characters, enum constants, and folded sizeof, _Alignof and offsetof */
    EXPR_FLOATING, /* with a complex type, an imaginary constant */
    EXPR_STRING,
    EXPR_SYMBOL,
    EXPR_FUNCTION, /* a function named other than as a direct callee */
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_ASSIGN,
    EXPR_CONDITIONAL,
    EXPR_CONVERT,
    EXPR_CALL,
    EXPR_MEMBER,
    EXPR_INDEX,
    EXPR_INITIALIZER,
    EXPR_COMPOUND_LITERAL,
    EXPR_STATEMENTS,
    EXPR_UNSUPPORTED,
} ExprKind;

/* An array element or a field, by its number, and what it starts as. */
typedef struct {
    int64_t position;
    Expr *value;
} InitializerItem;

struct Expr {
    ExprKind kind;
    const Type *type;
    Place place;
    Span span;
    bool in_parentheses;
    const Expr *original; /* what it is a copy of, at any remove; or NULL. See expr_identity(). */
    const char *constant_name; /* the macro or enum constant that stands for just this constant */
    union {
        struct {
            uint64_t integer; /* sign-extended if the type is signed */
            double floating;
            const char *spelling; /* the user's token, or NULL */
            const char *origin;   /* what was folded, such as "sizeof pad", or NULL */
        } number;
        struct {
            const char *bytes;
            size_t size; /* without the final zero */
        } string;
        Symbol *symbol;
        Function *function;
        struct {
            UnaryOp op;
            Expr *operand;
        } unary;
        struct {
            BinaryOp op;
            Expr *left, *right;
        } binary;
        struct {
            BinaryOp op;
            Expr *target, *value;
            const Type *computed_as; /* of a compound assignment */
        } assign;
        struct {
            Expr *condition, *then, *otherwise; /* `then` is NULL in `a ?: b` */
        } conditional;
        struct {
            Expr *operand;
            bool is_written; /* a cast, not an implicit conversion */
        } convert;
        struct {
            Function *function; /* or NULL, and `pointer` */
            Expr *pointer;
            ExprVec arguments;
        } call;
        struct {
            Expr *object; /* a record: `p->x` is `(*p).x`, and anonymous levels are spelt out */
            const Field *field;
        } member;
        struct {
            Expr *pointer, *offset;
        } index;
        VEC(InitializerItem) initializer; /* by rising position; the rest is zero */
        Expr *compound_literal;           /* its EXPR_INITIALIZER */
        Stmt *statements;                 /* a block; its last statement gives the value */
        struct {
            const char *what; /* a noun phrase: "va_arg", "an atomic builtin" */
            ExprVec operands;
        } unsupported;
    };
};

typedef struct {
    const char *name;
    Place place;
} Label;

typedef enum {
    STMT_EMPTY,
    STMT_BLOCK,
    STMT_DECLARE, /* one variable; `int a, b;` is two of these in the enclosing block */
    STMT_EXPRESSION,
    STMT_IF,
    STMT_FOR,
    STMT_WHILE,
    STMT_DO,
    STMT_SWITCH,
    STMT_CASE,
    STMT_LABEL,
    STMT_GOTO,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
    STMT_DIRECTIVE,
    STMT_ATOMIC,    /* made by a pass, from gpu_atomic and from updates of a reduced section */
    STMT_CANDIDATE, /* made by a pass, from updates of a reduction where order breaks ties */
    STMT_BARRIER,   /* made by a pass, in a body that all threads of a block run */
    STMT_UNSUPPORTED,
} StmtKind;

typedef enum {
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_FROM, /* x = e - x */
    ATOMIC_MULTIPLY,
    ATOMIC_BIT_AND,
    ATOMIC_BIT_OR,
    ATOMIC_BIT_XOR,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_MIN, /* if (e < x) x = e */
    ATOMIC_MAX,
    ATOMIC_FMIN,
    ATOMIC_FMAX,
} AtomicOp;

struct Stmt {
    StmtKind kind;
    Place place;
    Span span;                    /* with the final ';' */
    StringVec comments;           /* those above it, each with its own delimiters */
    const char *trailing_comment; /* on its last line, or NULL */
    bool follows_blank_line;
    const char *foreign_pragma; /* "omp parallel for ..." or "unroll 4" just before it, or NULL */
    unsigned phase; /* from 1, of a statement that stands directly in a body with phases; else 0 */
    union {
        StmtVec block;
        struct {
            Symbol *symbol;
            Expr *initializer; /* or NULL */
        } declare;
        Expr *expression; /* also of a return, where it may be NULL */
        struct {
            Expr *condition;
            Stmt *then, *otherwise;
        } branch;
        struct {
            StmtVec init; /* declarations, or one expression statement */
            Expr *condition, *step;
            Stmt *body;
            bool has_fixed_limits; /* the test and the step use the values from before the loop */
            bool is_stepped;       /* by a wavefront */
        } loop; /* for, while and do; and switch, whose operand is the condition */
        struct {
            Expr *low, *high; /* low is NULL for default; high is NULL unless it is a range */
            Stmt *body;
        } case_label;
        struct {
            Label *label;
            Stmt *body; /* NULL in a goto */
        } label;
        Stmt *target; /* the loop or switch of a break or continue */
        /* The span starts before any other pragma that belongs to the same loop, and before an #if
         * that holds only such pragmas. It is never empty for a directive that changes host code.
         */
        struct {
            Directive *directive;
            Stmt *body;                      /* NULL for gpu_update */
            const struct SharedLoop *shared; /* of a gpu_loop that a pass has made for a team */
        } directive;
        struct {
            AtomicOp op;
            Expr *target;
            Expr *value;   /* of the type that the operation is computed in */
            Expr *capture; /* an lvalue that receives the target's value, or NULL */
            bool captures_new_value;
            Symbol *section;  /* the reduced array of which the target is an element, or NULL */
            bool rejects_nan; /* a minimum or maximum that a NaN value would replace */
        } atomic;
        struct {
            Symbol *best, *best_index; /* the reduction's variables */
            Expr *value;               /* of the type that the comparison is made in */
            Expr *index;               /* minloc and maxloc: converted to the index's type */
            BinaryOp test;             /* `value` wins where this holds between it and `best` */
        } candidate;
        struct {
            Stmt *for_leader;     /* a block that one thread runs before it, or NULL */
            SymbolVec broadcasts; /* what that thread then hands to the others */
        } barrier;
        struct {
            const char *what;
            ExprVec operands;
        } unsupported;
    };
};

/* What the files of one run share. */
typedef struct {
    VEC(Function *) addressed; /* the functions that a pointer may lead to */
    Map linked; /* by SourceFile: the units of one link, each of which may be changed for another */
} Surroundings;

/* One .c file. Its functions may call those of the other files of the run. */
typedef struct {
    const SourceFile *file;
    VEC(Function *) functions; /* defined in the file itself, in order */
    SymbolVec globals;         /* file-scope variables that it defines or declares for its code */
    uint64_t fingerprint;      /* of its path, its text, and the -D and -U flags */
    const Surroundings *surroundings;
    bool uses_openmp, launches_openmp_loops;
    bool is_optional; /* it has no directive */
    bool reads_alike; /* to libclang and to the host compiler */
    PlaceVec hidden;  /* directives that are in a header or a macro */
    Dialect dialect;
    VEC(const Record *) records; /* lowered ones that have a tag or a name at its file scope */
} Unit;

typedef VEC(Unit *) UnitVec;

/* Whether the host file of `unit` can get at what is static in `home`. */
static inline bool unit_reaches(const Unit *unit, const SourceFile *home) {
    return home == unit->file || map_get(&unit->surroundings->linked, home);
}
