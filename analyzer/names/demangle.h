#pragma once

#include <stddef.h>

/** The length of @symbol without its suffixes, such as ".cold" and "@plt". */
size_t symbol_stem_length(const char *symbol);

/**
 * @symbol as C++ source spells it, or as it is if it is not mangled. A compiler's suffix, such as
 * ".cold", is shown as " [clone .cold]". The caller frees the result.
 */
char *demangle(const char *symbol);

/**
 * Demangle with the library that CMake found. The result is NULL unless the whole of @mangled is a
 * C++ name that it can read. The caller frees it.
 */
char *demangle_exactly(const char *mangled);

/** Demangle with LLVM's library, if it was found, for the constrained templates of clang 18 and
 * later. */
char *demangle_constrained(const char *mangled);

/** Demangle a Rust symbol, and drop its hashes. That needs libiberty. */
char *demangle_rust(const char *mangled);
