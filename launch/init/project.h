// What the current folder holds, as far as a sweep file needs to know. Nothing in it is run.
#pragma once

#include "base/kinds.h"
#include "base/memory.h"

struct project {
	enum {
		BUILT_BY_HAND,
		BUILT_BY_MAKE,
		BUILT_BY_CMAKE,
	} kind;
	char *folder;   // where the Makefile is: "." or one below
	char *makefile; // the file's name
	bool needs_old_cmake;
	bool has_language[LANGUAGES];
	bool uses_mpi;
	bool uses_openmp;
	string_list sources;    // where nothing builds them
	string_list neighbours; // what the Makefile names in the folder above the current one
	ARRAY(struct compiler_name {
		const char *name;
		enum language language;
		bool is_mpi;
	})
	compilers; // the compilers that the Makefile names
};

void project_init(struct project *project);
void project_fini(struct project *project);
