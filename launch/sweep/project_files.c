#include "sweep/project_files.h"

#include "base/text.h"
#include "stored_sweep/file_notes.h"

bool path_is_sweeps_own(const struct sweep_state *state, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *root = realpath(state->root, NULL);
	AUTO_FREE char *file = realpath(state->plan->document.path, NULL);
	return real && ((root && path_is_within(real, root)) || compare_optional(real, file) == 0);
}

bool path_has_source_name(const char *path)
{
	const char *name = base_name(path), *dot = strrchr(name, '.');
	return starts_with_any(name, "Makefile makefile GNUmakefile Make. CMakeLists.txt") ||
	       (dot &&
		is_one_of(dot + 1, strlen(dot + 1),
			  "c h C H cc hh cpp hpp cxx hxx inc inl tpp s S f F for ftn fpp f77 "
			  "f90 F90 f95 F95 f03 F03 f08 F08 f18 cu mk cmake sh"));
}
