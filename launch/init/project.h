// What the current folder holds, as far as a sweep file needs to know. Nothing in it is run.
#pragma once

#include "compiler/toolchains.h"

struct project {
	enum build_system {
		BUILT_BY_HAND,
		BUILT_BY_MAKE,
		BUILT_BY_AUTOTOOLS,
		BUILT_BY_CMAKE,
	} kind;
	char *folder;     // where the build file is: "." or one below
	char *build_file; // its name; NULL where nothing builds the sources
	bool needs_old_cmake;
	struct toolchain_needs needs;
	string_list sources;       // where nothing builds them
	string_list other_folders; // that have a build file too
};

void project_init(struct project *project);
void project_fini(struct project *project);
