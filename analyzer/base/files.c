#include "base/files.h"

#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_exists(const char *path)
{
	struct stat status;
	return lstat(path, &status) == 0;
}

bool path_is_folder(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_absolute(const char *path)
{
	AUTO_FREE char *here = path[0] == '/' ? xstrdup("") : get_current_dir_name();
	if (!here)
		return NULL;
	AUTO_FREE char *whole = xformat("%s/%s", here, path);
	struct buffer absolute = {0};
	for (char *rest = whole; rest;) {
		const char *part = strsep(&rest, "/");
		if (*part && strcmp(part, ".") != 0)
			buffer_format(&absolute, "/%s", part);
	}
	return absolute.length ? buffer_take(&absolute) : xstrdup("/");
}

static char *resolve_with_slash(const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	return real ? xformat("%s%s", real, real[1] ? "/" : "") : NULL;
}

char *path_between(const char *from, const char *to)
{
	AUTO_FREE char *start = resolve_with_slash(from);
	AUTO_FREE char *end = resolve_with_slash(to);
	if (!start || !end)
		return NULL;
	size_t shared = 0;
	for (size_t i = 0; start[i] && start[i] == end[i]; i++)
		if (start[i] == '/')
			shared = i + 1;
	struct buffer relative = {0};
	for (const char *at = start + shared; *at; at++)
		if (*at == '/')
			buffer_add(&relative, "../");
	buffer_add(&relative, end + shared);
	return buffer_take(&relative);
}

int file_open_regular(const char *path)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return -1;
	if (S_ISREG(status.st_mode))
		return open(path, O_RDONLY | O_CLOEXEC);
	errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
	return -1;
}

/** The error for errno, after failing to do @what to @path. */
static struct error *cannot_read(const char *what, const char *path)
{
	bool is_denied = errno == EACCES;
	struct error *error = error_from_errno("cannot %s %s", what, path);
	return is_denied ? error_advise(error, "Check its permissions, and those of its folders.")
			 : error;
}

struct error *file_read(const char *path, size_t limit, struct buffer *content)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return cannot_read("open", path);
	char block[65536];
	ssize_t got;
	while ((got = read(fd, block, sizeof block)) > 0) {
		buffer_add_bytes(content, block, (size_t)got);
		if (content->length > limit)
			return error_new("%s is larger than the limit of %zu MiB", path,
					 limit >> 20);
	}
	return got < 0 ? error_from_errno("cannot read %s", path) : NULL;
}

char *file_aside_name(const char *path)
{
	return xformat("%s.%016" PRIx64 ".part", path, random_id());
}

struct error *file_publish(const char *aside, const char *path)
{
	AUTO_CLOSE int fd = open(aside, O_RDONLY | O_CLOEXEC);
	struct stat replaced;
	if (fd >= 0 && stat(path, &replaced) == 0)
		fchmod(fd, replaced.st_mode & 0777);
	if (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL) && rename(aside, path) == 0)
		return NULL;
	struct error *error = error_from_errno("cannot write %s", path);
	unlink(aside);
	return error;
}

static bool write_to(const char *path, const struct buffer *content)
{
	FILE *file = fopen(path, "we");
	if (!file)
		return false;
	bool written = fwrite(buffer_text(content), 1, content->length, file) == content->length;
	return fclose(file) == 0 && written;
}

struct error *file_write(const char *path, const struct buffer *content)
{
	struct stat status;
	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return write_to(path, content) ? NULL : error_from_errno("cannot write %s", path);

	AUTO_FREE char *aside = file_aside_name(path);
	if (write_to(aside, content))
		return file_publish(aside, path);
	struct error *error = error_from_errno("cannot write %s", path);
	unlink(aside);
	return error;
}

void file_overwrite(const char *path, const struct buffer *content)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
	// Growing it is what may fail, so that comes before any of the old bytes are lost.
	if (fd >= 0 && posix_fallocate(fd, 0, (off_t)content->length) == 0 &&
	    write(fd, content->bytes, content->length) == (ssize_t)content->length)
		(void)!ftruncate(fd, (off_t)content->length);
}

struct error *folder_make(const char *path)
{
	AUTO_FREE char *part = xstrdup(path);
	for (char *end = part; *end && !path_is_folder(path);) {
		end = strchrnul(end + 1, '/');
		char kept = *end;
		*end = '\0';
		if (!path_is_folder(part) && mkdir(part, 0777) < 0 && errno != EEXIST)
			return error_from_errno("cannot make the folder %s", part);
		if (!path_is_folder(part))
			return error_new("cannot make the folder %s: that is a file's name", part);
		*end = kept;
	}
	return NULL;
}

struct error *folder_list(const char *path, string_list *names)
{
	DIR *folder = opendir(path);
	if (!folder)
		return cannot_read("read the folder", path);
	for (struct dirent *entry; errno = 0, entry = readdir(folder);)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			ARRAY_PUSH(names, xstrdup(entry->d_name));
	struct error *error = errno ? error_from_errno("cannot read the folder %s", path) : NULL;
	closedir(folder);
	string_list_sort(names);
	return error;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

struct error *tree_remove(const char *path)
{
	if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
		return error_from_errno("cannot remove %s", path);
	return NULL;
}
