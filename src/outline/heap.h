/* Scratch space that an iteration allocates and frees becomes an array of that iteration. A block
 * that cannot stays as it is, and is reported later. */
#pragma once

#include "facts/compiler.h"

/* In its own text. */
bool uses_heap(Stmt *code);
/* `body` is that of the innermost loop which `launch` covers. */
void replace_heap_blocks(Compiler *compiler, Function *owner, Stmt *launch, Stmt **body);
