// The libraries that demangle. CMake picks the files demangle_*.c that define these functions.
#pragma once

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
