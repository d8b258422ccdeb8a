/* What the parts that write FILE.kernels.cu share. */
#pragma once

#include "emit/common/spelling.h"
#include "emit/cxx/printer.h"
#include "emit/device/style.h"
#include "residency/residency.h"

typedef struct {
    Arena *arena;
    Calls *calls;
    Printer *printer;
    KernelStyle style;
    const Residency *residency;
    const LaunchPlan *launch;
    const NestPlan *nest;    /* the launch's, or that of the gpu_loop being printed */
    const Contraction *part; /* of the tiled kernel that is being printed, or NULL */
    PrintSide side;
    bool is_spelt_out; /* the kernel being printed is no template over a Variant */
    bool is_disjoint;  /* the form of a kernel that is spelt out */
    Map names;         /* what own_name and companion have given out */
    Map global_names;  /* and kernel_name */
} Generator;

/* Whether a gpu_loop is being printed. */
static inline bool is_inner(const Generator *generator) {
    return generator->nest != &generator->launch->outer;
}

/* Starts a kernel or a stub. */
void generator_begin(Generator *generator, const LaunchPlan *launch, PrintSide side);

/* The identifier of the launch's kernel, or with a suffix that of something beside it. */
const char *kernel_name(Generator *generator, const char *suffix);

/* A name of the generator's own. The same wish gives the same name throughout a kernel or stub. */
const char *own_name(Generator *generator, const char *wish);
/* The same for something that goes with a variable: `x_bytes`. */
const char *companion(Generator *generator, const Symbol *symbol, const char *suffix);

/* A member of gpupp_work, such as "results". A kernel that is spelt out may have it as a parameter.
 */
const char *work_member(Generator *generator, const char *member);
bool takes_whole_work(const LaunchPlan *launch);
typedef struct {
    const char *type, *name;
} WorkMember;
typedef struct {
    const WorkMember *items;
    size_t count;
} WorkMembers;
/* Those that the kernel takes one by one, after the launch's arguments; see emit_run. */
WorkMembers passed_work_members(const LaunchPlan *launch);

/* "Variant", or what a kernel that is spelt out has in its place. */
const char *variant_type(const Generator *generator);

/* The type of a copy that can be assigned to; an array's is a pointer to its first element. */
const Type *copy_type(Generator *generator, const Symbol *symbol);
/* Declares such a copy under the variable's own name, without the ';'. */
const char *copy_declaration(Generator *generator, const Symbol *symbol);

/* A string literal for gpupp::fail: the place, then `text`, which may hold "%ld". */
const char *failure_literal(Generator *generator, Place place, const char *text);

void emit_line_marker(const Generator *generator, Text *out, Place place);
void emit_pragma_comment(const Generator *generator, Text *out, const Directive *directive);
