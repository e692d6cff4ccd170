// The compilers and flags that made a binary, from what the compilers wrote into it.
#pragma once

#include "base/memory.h"

/** Each compiler and flag is listed once. A zeroed struct is empty. */
struct build {
	string_list compilers;
	string_list flags;
};

void build_fini(struct build *build);

/** @producer, followed by the @flags that Intel's compilers keep apart. The caller frees it. */
char *producer_with_flags(const char *producer, const char *flags);

/** Add a unit's DW_AT_producer. */
void build_add_producer(struct build *build, const char *producer);

/** Add the compilers in a .comment section, unless some are known already. */
void build_add_comment(struct build *build, const char *comment);

enum compiler {
	COMPILER_OTHER,
	COMPILER_GCC,   // gfortran too
	COMPILER_CLANG, // and those that are built on it
	COMPILER_FLANG,
	COMPILER_INTEL, // icx, icpx and ifx
};

/** @producer is a DW_AT_producer, or NULL. */
enum compiler compiler_of(const char *producer);

/** Whether @producer lists the flags at all. clang's does only with -grecord-command-line. */
bool producer_has_flags(const char *producer);

/** The last of its flags that starts with one of the space-separated @prefixes, or "". */
const char *producer_flag(const char *producer, const char *prefixes);

/** Whether that last flag is one of @flags, which must start with the @prefixes. */
bool producer_flag_is(const char *producer, const char *prefixes, const char *flags);

static inline bool producer_has(const char *producer, const char *prefixes)
{
	return *producer_flag(producer, prefixes);
}

/** Whether @producer has all of -ffast-math. */
bool producer_has_fast_math(const char *producer);
