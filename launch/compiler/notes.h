// What the stand-in compiled in one build. The probes of configure and CMake are left out.
#pragma once

#include "base/error.h"
#include "base/kinds.h"
#include "base/memory.h"

struct compilation {
	// The source's name is the same in every build: relative to the project if it is there,
	// "$BUILD_DIR/NAME" if it is in that folder, and otherwise absolute. It is empty for a
	// link.
	char *file;
	char *path;     // of the source that the compiler read, which may be a copy
	char *compiler; // the path of the compiler that ran
	char *flags;    // as shell words, without inputs, outputs and our flags for debug data
	char *refused;  // the flags that were left out because this compiler refuses them
	enum language language;
};

struct compiler_notes {
	ARRAY(struct compilation) sources; // in the order of compiling; a file may come twice
	ARRAY(struct compilation) links;
};

/** Read the notes of the build in @build_dir. A build without the stand-in has none. */
struct error *compiler_notes_read(const char *build_dir, struct compiler_notes *notes);
void compiler_notes_fini(struct compiler_notes *notes);

/** Append a note. Several processes may do so at once. */
struct error *compiler_notes_add(const char *build_dir, const struct compilation *compilation);

/** The name in the notes of the file at the real @path. Both folders are real paths too. */
char *compiler_notes_name(const char *build_dir, const char *project, const char *path);
