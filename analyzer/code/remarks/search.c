#include "code/remarks/search.h"

#include "base/files.h"
#include "base/text.h"
#include "code/remarks/opt_record.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define MAX_FILES 100000
#define ENTRIES_A_FOLDER 200 // on average

void opt_record_search_fini(struct opt_record_search *search)
{
	ARRAY_EACH(file, &search->files)
		free(file->path);
	free(search->files.items);
	interner_fini(&search->visited);
	interner_fini(&search->hints);
}

void opt_record_search_hint(struct opt_record_search *search, const char *source)
{
	AUTO_FREE char *copy = xstrdup(source);
	for (char *rest = copy; rest;)
		intern(&search->hints, strsep(&rest, "/"));
}

/** -foptimization-record-file takes any name, so a likely one is judged by the file's start. */
static bool is_llvm_record(const char *path)
{
	const char *name = base_name(path);
	if (ends_with(name, ".yaml") && (strstr(name, ".opt.") || strstr(name, "-opt.ld.")))
		return true;
	if (!strstr(name, ".yaml") && !ends_with(name, ".yml") && !strstr(name, "opt") &&
	    !strstr(name, "remark") && !strstr(name, "record"))
		return false;
	char start[16] = "";
	AUTO_CLOSE int fd = file_open_regular(path);
	return fd >= 0 && read(fd, start, sizeof start - 1) > 0 && starts_with(start, "--- !") &&
	       starts_with_any(start + strlen("--- !"), "Passed Missed Analysis Failure");
}

static void add_file(struct opt_record_search *search, const char *folder, const char *name)
{
	bool is_gcc = ends_with(name, GCC_OPT_RECORD_SUFFIX);
	AUTO_FREE char *path = xformat("%s/%s", folder, name);
	if (!is_gcc && !is_llvm_record(path))
		return;
	struct stat status;
	if (search->files.count < MAX_FILES && interner_find(&search->visited, path) == NONE &&
	    stat(intern(&search->visited, path), &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_size)
		ARRAY_PUSH(&search->files,
			   (struct opt_record_file){.path = TAKE(path),
						    .is_gcc = is_gcc,
						    .size = (uint64_t)status.st_size,
						    .modified_ns = file_modified_ns(&status)});
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
	struct stat status;
	return entry->d_type == DT_DIR ||
	       (entry->d_type == DT_UNKNOWN &&
		fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		S_ISDIR(status.st_mode));
}

void opt_record_search_add(struct opt_record_search *search, const char *folder,
			   uint32_t most_folders)
{
	AUTO_FREE char *root = realpath(folder, NULL);
	if (!root || interner_find(&search->visited, root) != NONE)
		return;
	intern(&search->visited, root);
	AUTO(string_list_fini) string_list open = {0};
	ARRAY_PUSH(&open, TAKE(root));
	uint64_t entries_left = (uint64_t)ENTRIES_A_FOLDER * (most_folders + 100);
	for (uint32_t next = 0; next < open.count && entries_left; next++) {
		DIR *stream = opendir(open.items[next]);
		for (const struct dirent *entry;
		     stream && entries_left && (entry = readdir(stream)); entries_left--) {
			const char *name = entry->d_name;
			if (*name == '.' || !is_folder(stream, entry)) {
				add_file(search, open.items[next], name);
				continue;
			}
			bool is_likely = interner_find(&search->hints, name) != NONE ||
					 strcmp(name, "CMakeFiles") == 0 || ends_with(name, ".dir");
			if (!is_likely && !most_folders)
				continue;
			most_folders -= !is_likely;
			ARRAY_PUSH(&open, xformat("%s/%s", open.items[next], name));
		}
		if (stream)
			closedir(stream);
	}
}
