#include "residency/host_library.h"

#include "ir/expr.h"
#include "ir/library.h"
#include "residency/lvalues.h"

#include <string.h>

/* Signatures:
 *
 *   .     no memory
 *   s     a string that is read             a     anywhere in an object that is read
 *   A     anywhere in one that is written   O     one value that is written
 *   r, w  bytes that are read, or written; as many as the product of the arguments marked n
 *   p     a printf format                   i     a scanf format; the rest follow either
 *   v  a printf format, and then a va_list
 *   f  a stream                          c     a function that is called
 *   F, R  a block that is freed, or reallocated
 */
static const HostFunction functions[] = {
    {"malloc calloc aligned_alloc memalign valloc alloca", HOST_PLAIN, ".."},
    {"posix_memalign", HOST_PLAIN, "O.."},
    {"free", HOST_PLAIN, "F"},
    {"realloc reallocarray", HOST_PLAIN, "R.."},
    {"memcpy memmove", HOST_BULK, "wrn"},
    {"memset", HOST_BULK, "w.n"},
    {"bzero", HOST_PLAIN, "wn"},
    {"memcmp", HOST_PLAIN, "rrn"},
    {"memchr", HOST_PLAIN, "r.n"},
    {"strlen strdup puts perror getenv atoi atol atoll atof remove nan nanf", HOST_PLAIN, "s"},
    {"strcmp strcasecmp strstr strspn strcspn strpbrk fopen", HOST_PLAIN, "ss"},
    {"strchr strrchr strnlen strndup", HOST_PLAIN, "s."},
    {"strncmp strncasecmp", HOST_PLAIN, "ss."},
    {"strcpy strcat", HOST_PLAIN, "As"},
    {"strncat", HOST_PLAIN, "As."},
    {"strncpy", HOST_PLAIN, "wsn"},
    {"strtod strtof strtold strtol strtoul strtoll strtoull", HOST_PLAIN, "sO."},
    {"printf", HOST_PLAIN, "p"},
    {"fprintf", HOST_PLAIN, "fp"},
    {"sprintf", HOST_PLAIN, "Ap"},
    {"snprintf", HOST_PLAIN, "wnp"},
    {"vprintf", HOST_PLAIN, "v"},
    {"vfprintf", HOST_PLAIN, "fv"},
    {"vsprintf", HOST_PLAIN, "Av"},
    {"vsnprintf", HOST_PLAIN, "wnv"},
    {"va_start va_end va_copy", HOST_PLAIN, ".."},
    {"omp_get_num_threads omp_get_max_threads omp_get_thread_num omp_get_num_procs omp_in_parallel "
     "omp_get_dynamic omp_get_nested omp_get_level omp_get_thread_limit omp_get_wtick "
     "omp_get_num_devices omp_get_default_device omp_is_initial_device omp_set_num_threads "
     "omp_set_dynamic omp_set_nested omp_set_schedule",
     HOST_PLAIN, ".."},
    {"scanf", HOST_PLAIN, "i"},
    {"fscanf", HOST_PLAIN, "fi"},
    {"sscanf", HOST_PLAIN, "si"},
    {"fputs", HOST_PLAIN, "sf"},
    {"fputc putc ungetc", HOST_PLAIN, ".f"},
    {"fgets", HOST_PLAIN, "wnf"},
    {"fread", HOST_PLAIN, "wnnf"},
    {"fwrite", HOST_PLAIN, "rnnf"},
    {"fflush fclose fgetc getc feof ferror ftell rewind fseek", HOST_PLAIN, "f.."},
    {"putchar getchar tmpfile strerror difftime", HOST_PLAIN, ".."},
    {"rand srand random srandom drand48 lrand48 mrand48 srand48 div ldiv lldiv", HOST_PLAIN, ".."},
    {"erand48 nrand48 jrand48", HOST_PLAIN, "A"},
    {"qsort", HOST_PLAIN, "wnnc"},
    {"bsearch", HOST_PLAIN, "arnnc"},
    {"__errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc", HOST_TABLE, ""},
    {"clock omp_get_wtime MPI_Wtime __rdtsc ia32_rdtsc readcyclecounter", HOST_CLOCK, ""},
    {"time times timespec_get", HOST_CLOCK, "O."},
    {"gettimeofday", HOST_CLOCK, "OA"},
    {"clock_gettime getrusage", HOST_CLOCK, ".O"},
    {"exit", HOST_EXIT, "."},
    {"abort trap unreachable __assert_fail", HOST_PLAIN, "...."},
    {"gpupp_wait gpupp_stream gpupp_get_device gpupp_device_count gpupp_device_alloc "
     "gpupp_device_free",
     HOST_PLAIN, "..."},
    {"gpupp_device_address gpupp_data_begin gpupp_data_end gpupp_update_host gpupp_update_device",
     HOST_LAUNCHING, "..."},
    {"gpupp_set_defaults", HOST_PLAIN, "a"},
    {"gpupp_get_limits", HOST_PLAIN, "O"},
};

static bool lists(const char *names, const char *name) {
    size_t length = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at += length)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static bool is_whole_array_function(const char *name) {
    static const char *const families[] = {"gpupp_sum_of_", "gpupp_extreme_of_", "gpupp_place_of_",
                                           "gpupp_sort_of_"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strncmp(name, families[i], strlen(families[i])) == 0)
            return true;
    return false;
}

/* Such as sqrtl, which kernels lack. */
static bool is_pure_for_long_double(const Function *function) {
    char stem[16] = "";
    const size_t length = strlen(function->name);
    if (!function->is_library || length > sizeof stem || function->name[length - 1] != 'l')
        return false;
    memcpy(stem, function->name, length - 1);
    const LibraryFunction *library = library_function_called(stem);
    return library && library->kind == LIBRARY_PURE;
}

const HostFunction *host_function(const Function *function) {
    static const HostFunction pure = {"", HOST_PLAIN, "..."},
                              with_results = {"", HOST_PLAIN, "OOO"},
                              launching = {"", HOST_LAUNCHING, "..."};
    if (!function || function->body || !*function->name)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if ((function->is_library || strcmp(function->name, "MPI_Wtime") == 0) &&
            lists(functions[i].names, function->name))
            return &functions[i];
    if (is_whole_array_function(function->name))
        return &launching;
    if (is_pure_for_long_double(function))
        return &pure;
    const LibraryFunction *library = library_function(function);
    if (library && library->kind == LIBRARY_RESULTS)
        return &with_results;
    return library && (library->kind == LIBRARY_PURE || library->kind == LIBRARY_THREAD) ? &pure
                                                                                         : NULL;
}

typedef struct {
    Arena *arena;
    const ExprVec *arguments;
    HostCall *read;
    const Map *guarded;
} Reader;

static void add_use(const Reader *reader, ArgumentUse use) {
    const Expr *argument = reader->arguments->items[use.argument];
    int64_t null;
    if (argument->type->kind != TYPE_POINTER ||
        expr_constant(expr_without_conversions(argument), &null))
        return;
    VEC_EACH (known, reader->read->uses) /* as under a choice of formats */
        if (known->argument == use.argument)
            return;
    reader->read->writes_memory |= use.is_write;
    if (pointee_may_be_resident(reader->guarded, argument))
        VEC_PUSH(reader->arena, reader->read->uses, use);
    else
        reader->read->writes_more |= use.is_write;
}

/* Characters come in any number. */
static ArgumentUse one_value(const Reader *reader, size_t argument) {
    const Type *target = reader->arguments->items[argument]->type->target;
    return (ArgumentUse){argument, .is_write = true,
                         .unit = target && target->size > 1 ? target->size : 0};
}

static const Expr *literal_of(const Expr *pointer) {
    pointer = expr_without_conversions(pointer);
    if (pointer->kind == EXPR_SYMBOL && pointer->symbol->constant_initializer)
        pointer = expr_without_conversions(pointer->symbol->constant_initializer);
    return pointer->kind == EXPR_STRING ? pointer : NULL;
}

/* Only %s follows a pointer. Numbered arguments, %n and wide strings are not understood. */
static bool read_format(const Reader *reader, const Expr *format, size_t next) {
    format = expr_without_conversions(format);
    if (format->kind == EXPR_CONDITIONAL && format->conditional.then)
        return read_format(reader, format->conditional.then, next) &&
               read_format(reader, format->conditional.otherwise, next);
    const Expr *literal = literal_of(format);
    if (!literal)
        return false;
    for (const char *at = literal->string.bytes; (at = strchr(at, '%')); at++) {
        size_t length = strspn(++at, "-+ #'0123456789.*hlLqjzt");
        for (size_t i = 0; i < length; i++)
            next += at[i] == '*';
        at += length;
        if (*at == '%')
            continue;
        if (!*at || !strchr("diouxXeEfFgGaAcps", *at) || next >= reader->arguments->count ||
            (*at == 's' && at[-1] == 'l'))
            return false;
        if (*at == 's')
            add_use(reader, (ArgumentUse){next, .is_string = true});
        next++;
    }
    return true;
}

static bool read_printed(const Reader *reader, size_t format) {
    return read_format(reader, reader->arguments->items[format], format + 1);
}

/* Its guard names both again. */
static bool read_listed(const Reader *reader, size_t format) {
    const Symbol **names[] = {&reader->read->format, &reader->read->list};
    for (size_t i = 0; i < COUNT_OF(names) && format + i < reader->arguments->count; i++) {
        const Expr *argument = expr_without_conversions(reader->arguments->items[format + i]);
        if (argument->kind != EXPR_SYMBOL || symbol_is_static(argument->symbol))
            return false;
        *names[i] = argument->symbol;
    }
    return reader->read->list;
}

static bool read_scanned(const Reader *reader, size_t format) {
    const Expr *literal = literal_of(reader->arguments->items[format]);
    if (!literal || strstr(literal->string.bytes, "ls") || strstr(literal->string.bytes, "lc") ||
        strstr(literal->string.bytes, "l["))
        return false;
    for (size_t i = format + 1; i < reader->arguments->count; i++) {
        ArgumentUse use = one_value(reader, i);
        const Type *target = reader->arguments->items[i]->type->target;
        use.unit = target && type_is_scalar(target) ? use.unit : 0;
        add_use(reader, use);
    }
    return true;
}

static bool is_standard_stream(const Expr *stream) {
    stream = expr_without_conversions(stream);
    return stream->kind == EXPR_SYMBOL && stream->symbol->storage == STORAGE_EXTERNAL &&
           lists("stdin stdout stderr", stream->symbol->name);
}

static unsigned size_arguments(const char *signature) {
    unsigned mask = 0;
    for (size_t i = 0; signature[i]; i++)
        mask |= (unsigned)(signature[i] == 'n') << i;
    return mask;
}

static void read_argument(const Reader *reader, const char *signature, size_t index) {
    Expr *argument = reader->arguments->items[index];
    const char letter = signature[index];
    switch (letter) {
    case 's': add_use(reader, (ArgumentUse){index, .is_string = true}); break;
    case 'a':
    case 'A': add_use(reader, (ArgumentUse){index, .is_write = letter == 'A'}); break;
    case 'O': add_use(reader, one_value(reader, index)); break;
    case 'r':
    case 'w':
        add_use(reader, (ArgumentUse){index, .is_write = letter == 'w', .unit = 1,
                                      .factors = size_arguments(signature)});
        break;
    case 'f': reader->read->stream = is_standard_stream(argument) ? NULL : argument; break;
    case 'c': reader->read->callback = argument; break;
    case 'F': reader->read->freed = argument; break;
    case 'R': reader->read->reallocated = argument; break;
    default: break;
    }
}

bool host_call_read(Arena *arena, const Map *guarded, const Expr *call, HostCall *read) {
    const HostFunction *function = host_function(call->call.function);
    if (!function)
        return false;
    *read = (HostCall){.kind = function->kind};
    const Reader reader = {arena, &call->call.arguments, read, guarded};
    const char *signature = function->signature;
    if (size_arguments(signature) >> (reader.arguments->count < 8 ? reader.arguments->count : 8))
        return false;
    for (size_t i = 0; i < reader.arguments->count && signature[i]; i++) {
        if (signature[i] == 'v')
            return read_listed(&reader, i);
        if (signature[i] == 'p' || signature[i] == 'i')
            return (signature[i] == 'p' ? read_printed : read_scanned)(&reader, i);
        read_argument(&reader, signature, i);
    }
    return true;
}
