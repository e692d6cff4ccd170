// Well-known libraries, by the base name of their file.
#pragma once

#include <stdbool.h>

bool library_is_glibc(const char *name);

/** An MPI library, or one of the layers below it. */
bool library_is_mpi(const char *name);

/** The library that holds MPI's own calls, which tells one MPI from another. */
bool library_is_main_mpi(const char *name);

bool library_is_openmp(const char *name);
bool library_is_math(const char *name);

/** Whether @name is the BLAS's own, which the reference library has and tuned ones borrow. */
bool library_is_plain_blas(const char *name);
bool library_is_tuned_blas(const char *name);

bool library_is_io(const char *name);

bool library_is_collector(const char *name);

/** A language's run-time support, or the operating system's. */
bool library_is_runtime(const char *name);

/** Any of those, or another that is part of the system. The rest are taken to be the user's own. */
bool library_is_known(const char *name);

/** Whether a table's module @name could be an executable's. */
bool module_may_be_program(const char *name);

/**
 * @whole without its version and a packager's hash: "libc.so" for libc-2.28.so or libc.so.6. The
 * caller frees it.
 */
char *library_key(const char *whole);
