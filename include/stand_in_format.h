// How libcrossprof-watch.so hands a build's compilations to the stand-in, crossprof-compiler.
//
// While STAND_IN_VARIABLE is set, a process that turns out to be a compiler becomes the stand-in
// before its main() runs. So it does not matter who called the compiler, or by which name.
#pragma once

#include <stdbool.h>
#include <string.h>

#define STAND_IN_PROGRAM "crossprof-compiler"

/** This holds the stand-in's path. Its arguments are the path that was executed, and its own. */
#define STAND_IN_VARIABLE "CROSSPROF_STAND_IN"

struct compiler_family {
	const char *name;
	const char *compilers[3]; // for C, C++ and Fortran
};

// A family with several spellings has several rows, the newest first.
static const struct compiler_family compiler_families[] = {
	{"gcc", {"gcc", "g++", "gfortran"}},
	{"clang", {"clang", "clang++", "flang"}},
	{"clang", {"clang", "clang++", "flang-new"}},
	{"intel", {"icx", "icpx", "ifx"}},
	{"icc", {"icc", "icpc", "ifort"}},
	{"arm", {"armclang", "armclang++", "armflang"}},
	{"amd", {"amdclang", "amdclang++", "amdflang"}},
	{"nvidia", {"nvc", "nvc++", "nvfortran"}},
	{NULL, {NULL}},
};

/** The parts of a name such as x86_64-linux-gnu-g++-12. */
struct compiler_name {
	const struct compiler_family *family; // NULL if it is no compiler for this machine
	int column;                           // in the family's compilers
	size_t prefix_length;
	const char *version; // with its dash, or empty
};

static inline struct compiler_name compiler_name_parse(const char *name)
{
#ifdef __aarch64__
	bool may_have_prefix = strncmp(name, "aarch64-", strlen("aarch64-")) == 0;
#else
	bool may_have_prefix = strncmp(name, "x86_64-", strlen("x86_64-")) == 0;
#endif
	const char *version = strrchr(name, '-');
	if (!version || version[1 + strspn(version + 1, "0123456789.")])
		version = name + strlen(name);
	for (const struct compiler_family *family = compiler_families; family->name; family++) {
		for (int column = 0; column < 3; column++) {
			size_t length = strlen(family->compilers[column]);
			if (length > (size_t)(version - name))
				continue;
			const char *start = version - length;
			if (strncmp(start, family->compilers[column], length) == 0 &&
			    (start == name || (may_have_prefix && start[-1] == '-')))
				return (struct compiler_name){family, column,
							      (size_t)(start - name), version};
		}
	}
	return (struct compiler_name){0};
}

/** Whether @name is a tool that may compile elsewhere, out of the stand-in's reach. */
static inline bool is_remote_compiler_launcher(const char *name)
{
	return strcmp(name, "sccache") == 0 || strcmp(name, "distcc") == 0 ||
	       strcmp(name, "icecc") == 0;
}
