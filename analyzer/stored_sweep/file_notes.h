// Notes of the files that a build or a run used, by which a sweep later tells whether they have
// changed. A file is read again only if its size, times or inode are new, so a large input that
// stays as it is costs one stat(), and one that is merely touched is not taken for changed.
#pragma once

#include "base/error.h"
#include "base/interner.h"

enum file_use {
	USE_READ,
	USE_PRODUCT,   // The step made the file.
	USE_REWRITTEN, // The file was there before, and was written during the step.
	USE_PROGRAM,   // The note's name is that of a command, and its file the one on PATH.
	USE_VARIABLE,  // The note's name is that of a variable, and its digest that of the value.
	FILE_USES,
};

struct file_note {
	const char *name; // A path is relative to the plan's folder if the file lies below that.
	enum file_use use;
	uint64_t stamp;  // of the file's size, times and inode
	uint64_t digest; // of its contents; 0 if it is absent, or if they are not known
};

/** Zeroed, it is empty. */
struct file_notes {
	struct file_note *items;
	uint32_t count;
	uint32_t capacity;
	bool exists;      // The notes were read from a file.
	const char *code; // For a build, this is what build_code_key() gave, or NULL.
	struct interner strings;
};

void file_notes_fini(struct file_notes *notes);

/** Add a note of the file at @path as it is now. Files that a step made are not read. */
struct file_note *file_notes_add(struct file_notes *notes, const char *name, enum file_use use,
				 const char *path);

/** The stamp of the regular file at @path, or 0. */
uint64_t file_stamp(const char *path);

/** The digest of the regular file at @path, or 0. */
uint64_t file_digest(const char *path);

/** Whether the file at @path has the contents in @note. If so, @note gets its present stamp. */
bool file_note_holds(struct file_note *note, const char *path);

/** The name for the absolute @path in notes, where @folder is the plan's. It points into @path. */
const char *file_note_name(const char *folder, const char *path);

/** The absolute path of @name, for the caller to free. */
char *file_note_path(const char *folder, const char *name);

/** Whether @path is @folder, or lies below it. */
bool path_is_within(const char *path, const char *folder);

/** A file that is absent or damaged leaves @notes empty. */
void file_notes_read(const char *path, struct file_notes *notes);
struct error *file_notes_write(const char *path, const struct file_notes *notes);
