/* Calls to the user's functions and to the C library. */
#include "emit/cxx/state.h"
#include "ir/format.h"
#include "ir/library.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Starts an argument in a list whose '(' has been written. */
static void next_argument(Text *out) {
    if (out->bytes[out->size - 1] != '(')
        text_append(out, ", ");
}

static Precedence write_user_call(Printer *printer, Text *out, const Expr *call) {
    const Function *function = call->call.function;
    text_printf(out, "%s(", use_function(printer, function)->name);
    for (size_t i = 0; i < function->parameters.count; i++) {
        next_argument(out);
        write_assigned(printer, out, call->call.arguments.items[i],
                       function->parameters.items[i]->type);
    }
    const Effects *effects = function_effects(printer->calls, function);
    const StringVec globals = global_arguments(printer, effects);
    VEC_EACH (global, globals) {
        next_argument(out);
        text_append(out, *global);
    }
    const char *const helpers[] = {
        effects->uses_watch ? "gpupp_watch" : NULL, effects->uses_bounds ? "gpupp_bounds" : NULL,
        effects->uses_team ? "gpupp_team" : NULL, effects->uses_order ? "gpupp_order" : NULL,
        effects->stops || effects->prints ? "gpupp_stop" : NULL};
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (helpers[i]) {
            next_argument(out);
            text_append(out, helpers[i]);
        }
    text_append(out, ")");
    return PRECEDENCE_POSTFIX;
}

/* One call to the device's printf. */
typedef struct {
    Text format, arguments;
    bool is_for_host;
} PrintCall;

/* HIP's and SYCL's own printf serve for stdout. CUDA's loses lines, and the emulator does as CUDA
 * does. */
static bool host_formats(const Printer *printer) {
    return printer->backend == BACKEND_CUDA || printer->backend == BACKEND_EMU;
}

static void add_print_argument(Printer *printer, PrintCall *call, const Expr *argument,
                               const Type *type) {
    const Expr *bare = without_widening(argument);
    if (argument->type->kind == TYPE_POINTER)
        write_assigned(
            printer, &call->arguments, argument,
            type_pointer_to(printer->arena,
                            type_with_const(printer->arena, argument->type->target, true)));
    else if (argument->type->size != type->size)
        write_conversion(printer, &call->arguments, argument, type);
    else
        write_operand(printer, &call->arguments,
                      bare->type->kind == TYPE_FLOATING ? bare : without_promotion(argument),
                      PRECEDENCE_ASSIGNMENT);
}

/* Devices know the lengths h, l and ll alone, and lay arguments out by the format. */
static void add_conversion(Printer *printer, PrintCall *call, const FormatPiece *piece) {
    static const Type signed_char = {
        .kind = TYPE_INTEGER, .is_signed = true, .size = 1, .align = 1, .spelling = "signed char"};
    static const Type unsigned_char = {
        .kind = TYPE_INTEGER, .size = 1, .align = 1, .spelling = "unsigned char"};
    const char *length = piece->length;
    const Type *type = &type_int;
    if (strchr("eEfFgGaA", piece->conversion)) {
        length = "";
        type = &type_double;
    } else if (strcmp(length, "hh") == 0) {
        length = "";
        type = strchr("di", piece->conversion) ? &signed_char : &unsigned_char;
    } else if (*length && *length != 'h') {
        length = strcmp(length, "ll") == 0 ? length : "l";
        type = &type_long;
    }
    text_printf(&call->format, "%%%s%s%s%s%c", piece->flags, piece->width, piece->precision, length,
                piece->conversion == 'F' && !call->is_for_host ? 'f' : piece->conversion);
    if (piece->width_argument) {
        text_append(&call->arguments, ", ");
        add_print_argument(printer, call, piece->width_argument, &type_int);
    }
    const bool is_text = piece->conversion == 's' && call->is_for_host;
    text_append(&call->arguments, is_text ? ", gpupp::text(" : ", ");
    add_print_argument(printer, call, piece->argument, type);
    if (is_text && *piece->precision)
        text_printf(&call->arguments, ", %ld", strtol(piece->precision + 1, NULL, 10));
    text_append(&call->arguments, is_text ? ")" : "");
}

static Precedence write_print(Printer *printer, Text *out, const Expr *expr) {
    Format format = format_read(printer->arena, expr);
    VEC_EACH (unused, format.unused) {
        write_conversion(printer, out, *unused, &type_void);
        text_append(out, ", ");
    }
    const bool is_error = strcmp(expr->call.function->name, "gpupp_print_error") == 0;
    PrintCall call = {text_new(printer->arena), text_new(printer->arena),
                      is_error || host_formats(printer)};
    VEC_EACH (piece, format.pieces) {
        text_append(&call.format, piece->text);
        if (piece->argument)
            add_conversion(printer, &call, piece);
    }
    if (call.is_for_host)
        text_printf(out, "gpupp::print%s(gpupp_stop, ", is_error ? "_error" : "");
    else
        text_printf(out, "%s(", name_library_function(printer, "printf"));
    text_printf(out, "%s%s)",
                string_literal(printer->arena, text_string(&call.format), call.format.size),
                text_string(&call.arguments));
    return format.unused.count ? PRECEDENCE_COMMA : PRECEDENCE_POSTFIX;
}

static const char *string_argument(const Expr *call, size_t index) {
    if (index >= call->call.arguments.count)
        return "";
    const Expr *argument = expr_without_conversions(call->call.arguments.items[index]);
    return argument->kind == EXPR_STRING ? argument->string.bytes : "";
}

/* What glibc prints, from the arguments of __assert_fail(test, file, line, function). */
static const char *assertion_message(Arena *arena, const Expr *call) {
    int64_t line = call->place.line;
    if (call->call.arguments.count > 2)
        expr_constant(call->call.arguments.items[2], &line);
    /* clang names a function by its whole signature, and gcc by its name. */
    const char *signature = string_argument(call, 3);
    size_t end = strcspn(signature, "(");
    size_t start = end;
    while (start > 0 && !strchr(" *", signature[start - 1]))
        start--;
    const char *message = arena_printf(arena, "%s:%" PRId64 ": %.*s: Assertion `%s' failed.",
                                       string_argument(call, 1), line, (int)(end - start),
                                       signature + start, string_argument(call, 0));
    return string_literal(arena, message, strlen(message));
}

static Precedence write_library_call(Printer *printer, Text *out, const Expr *call,
                                     const LibraryFunction *function) {
    if (function->kind == LIBRARY_PRINT)
        return write_print(printer, out, call);
    /* The stub works on the host's own addresses. */
    if (printer->scope.is_stub && call->call.function->helper == HELPER_BOUNDS)
        return write_value(printer, out, call->call.arguments.items[0]);
    text_printf(out, "%s(",
                function->kind == LIBRARY_HELPER
                    ? call->call.function->name
                    : name_library_function(printer, function->device_name));
    if (function->kind == LIBRARY_STOP)
        text_append(out, "gpupp_stop");
    if (strcmp(function->name, "__assert_fail") == 0) {
        text_printf(out, ", %s)", assertion_message(printer->arena, call));
        return PRECEDENCE_POSTFIX;
    }
    /* Where the function is overloaded, C's conversions must be spelt out. */
    bool is_overloaded = function->kind == LIBRARY_PURE || function->kind == LIBRARY_RESULTS ||
                         function->kind == LIBRARY_HELPER;
    VEC_EACH (argument, call->call.arguments) {
        next_argument(out);
        if (is_overloaded)
            write_exactly(printer, out, *argument);
        else
            write_assigned(printer, out, *argument, (*argument)->type);
    }
    text_append(out, ")");
    return PRECEDENCE_POSTFIX;
}

Precedence write_call(Printer *printer, Text *out, const Expr *call) {
    const LibraryFunction *function = library_function(call->call.function);
    return function ? write_library_call(printer, out, call, function)
                    : write_user_call(printer, out, call);
}
