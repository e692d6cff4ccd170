#include "names/files.h"

#include "base/text.h"

#include <ctype.h>

static const char *extension_of(const char *path)
{
	const char *dot = strrchr(base_name(path), '.');
	return dot ? dot + 1 : "";
}

/** Whether @extension, in either case, is one of the lower-case @words. */
static bool is_any_case_of(const char *extension, const char *words)
{
	AUTO_FREE char *lower = xstrdup(extension);
	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return is_one_of(lower, strlen(lower), words);
}

enum language language_of_file(const char *path)
{
	const char *extension = extension_of(path);
	if (strcmp(extension, "c") == 0)
		return LANGUAGE_C;
	if (is_one_of(extension, strlen(extension), "cc cpp cxx c++ C cu"))
		return LANGUAGE_CXX;
	if (strcmp(path, FLANG_UNIT) == 0 ||
	    is_any_case_of(extension, "f for ftn fpp f77 f90 f95 f03 f08 f18"))
		return LANGUAGE_FORTRAN;
	return LANGUAGE_UNKNOWN;
}

bool file_is_source(const char *path)
{
	const char *extension = extension_of(path);
	return (*extension && language_of_file(path) != LANGUAGE_UNKNOWN) ||
	       is_any_case_of(
		       extension,
		       "cc cpp cxx c++ cu h hh hpp hxx h++ cuh inc inl ipp tcc tpp txx fi fh s rs");
}

bool file_is_startup_code(const char *path)
{
	const char *name = base_name(path);
	return is_one_of(name, strlen(name),
			 "crtstuff.c elf-init.c abi-note.c init.c static-reloc.c");
}

bool file_is_system_header(const char *path)
{
	return starts_with(path, "/usr/include/") || strstr(path, "/include/c++/") ||
	       strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/");
}
