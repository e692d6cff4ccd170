#pragma once

#include <stddef.h>

/** The length of @symbol without its suffixes, such as ".cold" and "@plt". */
size_t symbol_stem_length(const char *symbol);

/**
 * @symbol as C++ source spells it, or as it is if it is not mangled. A compiler's suffix, such as
 * ".cold", is shown as " [clone .cold]". The caller frees the result.
 */
char *demangle(const char *symbol);
