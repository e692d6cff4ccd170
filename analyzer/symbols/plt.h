#pragma once

#include "symbols/symtab.h"

/** Append a symbol NAME@plt for each stub that jumps to another module. @symtab is sorted. */
void plt_add_symbols(struct symtab *symtab, const struct binary *binary);
