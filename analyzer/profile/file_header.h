// What the first bytes of a file tell, before SQLite is given it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct file_header {
	bool is_ours;     // The file has the application id of a profile.
	uint32_t version; // the format's
};

/** Returns false unless the file at @path starts as SQLite's files do. */
bool file_header_read(const char *path, struct file_header *header);

/** Whether @path starts as SQLite's files do, and whether it is also marked as ours. */
bool file_is_database(const char *path);
bool file_is_profile(const char *path);
