// Files and folders.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <sys/stat.h>

static inline uint64_t file_modified_ns(const struct stat *status)
{
	return (uint64_t)status->st_mtim.tv_sec * 1000000000u + (uint64_t)status->st_mtim.tv_nsec;
}

bool path_exists(const char *path);
bool path_is_folder(const char *path);

// The next two functions return a path for the caller to free, or NULL with errno set.

/** Links are not resolved, because an automounter's own path may not exist on other hosts. */
char *path_absolute(const char *path);

/** The relative path from the folder @from to the folder @to. Both must exist. */
char *path_between(const char *from, const char *to);

/** Open for reading. Fails, without waiting, on anything but a regular file. */
int file_open_regular(const char *path);

/** Read all of @path, which may be a pipe, refusing more than @limit bytes. */
struct error *file_read(const char *path, size_t limit, struct buffer *content);

/** A name beside @path that no other process, on any host, is using. */
char *file_aside_name(const char *path);

/** Make @aside durable and rename it to @path, whose mode it takes. It is removed on failure. */
struct error *file_publish(const char *aside, const char *path);

/** Replace @path, or leave it as it was. Devices, pipes and links are written through. */
struct error *file_write(const char *path, const struct buffer *content);

/** Try to write @content over the file @path itself, which a full disk may still allow. */
void file_overwrite(const char *path, const struct buffer *content);

/** Make the folder and any that lead to it, as `mkdir -p` does. */
struct error *folder_make(const char *path);

/** The names in a folder, sorted, without "." and "..". */
struct error *folder_list(const char *path, string_list *names);

/** Remove @path and all below it, following no link. Its absence is no error. */
struct error *tree_remove(const char *path);
