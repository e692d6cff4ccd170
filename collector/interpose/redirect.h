// How calls of libc's functions reach our wrappers, in all the libraries that we preload.
//
// A wrapper that was exported as `accept` would also take the calls of a user's own accept(), and
// the uses of a variable of that name. So none is exported. Instead, the process's copy of glibc's
// symbol table is changed to give out the wrapper, and so are the references that the loader has
// already bound to glibc. The loader still decides whose definition a name means, and we get just
// what would have reached glibc: by any kind of reference, through dlsym(), under RTLD_DEEPBIND, or
// from another tool's wrapper. Older versions of a function that differ from it are left alone.
//
// That happens while the loader relocates our library, before any constructor or sanitizer runs.
//
// To wrap a function, define it with default visibility. The build lists those in `wrappers`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct wrapper {
	const char *name;
	void (*function)(void);
	void *original; // NULL if this glibc has no such function
};

/** The entries are sorted by name. wrapper_table.cmake writes them. */
extern struct wrapper wrappers[];
extern const size_t wrapper_count;

/** Returns 0 if the wrappers are in place, or -errno if the process may not change its tables. */
int redirect_status(void);

/** glibc's own function @name, if we wrap it; else NULL. It neither locks nor allocates. */
void *redirect_original(const char *name);

/**
 * Make our own calls reach glibc even if the program has a raise() or on_exit() of its own. This is
 * not for a library that calls malloc(), which a program may replace.
 */
void redirect_own_imports(void);

struct dynamic;
struct overwriter;

/** Lead the functions of any @library to the @count wrappers in @list, which is sorted by name. */
void redirect_library(struct overwriter *writer, const struct dynamic *library,
		      struct wrapper *list, size_t count);
