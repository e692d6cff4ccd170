// The functions that compilers make on behalf of one function of the source.
#pragma once

#include <stdbool.h>

/**
 * The symbol of the function for which @symbol is a thunk, a SIMD clone, a part of a coroutine or
 * the common body of several entry points; else NULL. Suffixes stay. The caller frees the result.
 */
char *part_owner(const char *symbol);

/** Whether @symbol, or such a signature, is the body that gfortran's entry points share. */
bool part_is_entry_body(const char *symbol);
