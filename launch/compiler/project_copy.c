#include "compiler/project_copy.h"

#include "base/files.h"
#include "base/interner.h"
#include "base/text.h"
#include "names/files.h"
#include "stored_sweep/file_notes.h"
#include "stored_sweep/layout.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/sendfile.h>
#include <unistd.h>

// Each entry of the list is a kind, a path and a NUL. A file's kind is followed by its stamp.
#define LIST_FILE "/.copied"
#define LISTED_TREE 't'
#define LISTED_FOLDER 'd' // Only its own files are copied.
#define LISTED_FILE 'f'
#define MAX_LIST_SIZE (256 << 20)

#define MAX_FILES 100000
#define MAX_TOTAL_BYTES (UINT64_C(2) << 30)

// A larger file is an input or a library, and gets a link.
#define MAX_COPIED_BYTES (16 << 20)

// A folder with more entries is one such as /home, in which no project refers to its neighbours.
#define MAX_NEIGHBOURS 300

#define PATH_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+.-/"

struct copier {
	struct interner strings;
	const char *root;       // of the copy
	const char *build_dir;  // as a real path
	struct interner places; // the trees and folders, each after its kind
	struct interner before; // the entries of the files that were copied earlier
	struct interner times;  // the same files, each as its time and its path
	struct interner seen;   // paths
	struct buffer list;
	bool is_refresh;
	uint64_t bytes;
};

static void copier_init(struct copier *copier, const char *build_dir)
{
	*copier = (struct copier){0};
	char *real = realpath(build_dir, NULL);
	copier->build_dir = real ? intern_owned(&copier->strings, real) : build_dir;
	copier->root = intern_format(&copier->strings, "%s/" PROJECT_COPY, copier->build_dir);
}

static void copier_fini(struct copier *copier)
{
	interner_fini(&copier->strings);
	interner_fini(&copier->places);
	interner_fini(&copier->before);
	interner_fini(&copier->times);
	interner_fini(&copier->seen);
	free(copier->list.bytes);
}

static bool has_extension(const char *path, const char *extensions)
{
	const char *dot = strrchr(base_name(path), '.');
	return dot && is_one_of(dot + 1, strlen(dot + 1), extensions);
}

bool file_is_build_product(const char *path)
{
	char start[8] = "";
	AUTO_CLOSE int fd = file_open_regular(path);
	return has_extension(path, "o lo la mod smod gch pch") ||
	       (fd >= 0 && read(fd, start, sizeof start - 1) > 0 &&
		starts_with_any(start, "\177ELF !<arch> !<thin> BC\xc0\xde"));
}

static bool is_build_file(const char *path)
{
	return starts_with_any(base_name(path), "Makefile makefile GNUmakefile Make. make. "
						"CMakeLists.txt CMakeCache.txt config.status") ||
	       has_extension(path, "mk make cmake ninja sh");
}

/** The tree that holds @path, or NULL. */
static const char *tree_of(const struct copier *copier, const char *path)
{
	ARRAY_EACH(place, &copier->places.strings)
		if (**place == LISTED_TREE && path_is_within(path, *place + 1))
			return *place + 1;
	return NULL;
}

/** Add what the relative @path leads to from @folder. @kind is for a folder above a tree. */
static void add_neighbour(struct copier *copier, const char *folder, const char *path, char kind)
{
	AUTO_FREE char *place = xstrdup(folder);
	while (starts_with(path, "../") || strcmp(path, "..") == 0) {
		char *slash = strrchr(place, '/');
		if (!slash || slash == place)
			return;
		*slash = '\0';
		path += strlen("..");
		path += strspn(path, "/");
	}
	AUTO_FREE char *entry = xformat("%s/%.*s", place, (int)strcspn(path, "/"), path);
	AUTO_FREE char *real = realpath(entry, NULL);
	if (real && !tree_of(copier, real) && (!*path || strcmp(real, entry) == 0))
		intern_format(&copier->places, "%c%s",
			      path_is_within(folder, real) ? kind : LISTED_TREE, real);
}

static void add_neighbours(struct copier *copier, const char *folder, const char *text, char kind)
{
	for (const char *at = text; (at = strstr(at, ".."));) {
		AUTO_FREE char *path = xstrndup(at, strspn(at, PATH_CHARACTERS));
		if ((path[2] == '/' || !path[2]) &&
		    (at == text || strchr(" \t\n=:\"'(ILSCB", at[-1])))
			add_neighbour(copier, folder, path, kind);
		at += strlen(path);
	}
}

/** Write the build file @text to @fd, with each path into a tree changed to that of the copy. */
static bool write_redirected(const struct copier *copier, const struct buffer *text, int fd)
{
	AUTO_BUFFER struct buffer out = {0};
	for (size_t i = 0; i < text->length; i++) {
		const char *at = text->bytes + i;
		bool starts_path = *at == '/' && (!i || !strchr(PATH_CHARACTERS, at[-1]) ||
						  (i > 1 && at[-2] == '-'));
		ARRAY_EACH(place, &copier->places.strings) {
			if (!starts_path || **place != LISTED_TREE || !starts_with(at, *place + 1))
				continue;
			char next = at[strlen(*place + 1)];
			if (!next || next == '/' || !strchr(PATH_CHARACTERS, next)) {
				buffer_add(&out, copier->root);
				break;
			}
		}
		buffer_add_char(&out, *at);
	}
	return write(fd, buffer_text(&out), out.length) == (ssize_t)out.length;
}

static bool holds_sources(const char *folder)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names)
		if (language_of_file(*name) || starts_with_any(*name, "Makefile makefile"))
			return true;
	return false;
}

static struct error *copy_link(struct copier *copier, const char *path, const char *target)
{
	AUTO_FREE char *real = realpath(path, NULL);
	// A build would leave its objects in a linked folder of sources, for the next to find.
	if (real && !copier->is_refresh && !tree_of(copier, real) && !path_is_within(path, real) &&
	    holds_sources(real))
		intern_format(&copier->places, "%c%s", LISTED_TREE, real);
	AUTO_FREE char *leads_to = xformat(
		"%s%s", real && tree_of(copier, real) ? copier->root : "", real ? real : "");
	if (real && symlink(leads_to, target) < 0)
		return error_from_errno("cannot make %s", target);
	return NULL;
}

static struct error *copy_content(struct copier *copier, const char *path, const char *target,
				  const struct stat *status, bool is_product)
{
	AUTO_CLOSE int from = file_open_regular(path);
	if (from < 0)
		return NULL; // The build could not have read it either.
	copier->bytes += (uint64_t)status->st_size;
	AUTO_CLOSE int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				 (status->st_mode & 0777) | S_IWUSR);
	ssize_t length = to < 0 ? -1 : 1;
	if (length > 0 && !is_product && is_build_file(path)) {
		AUTO_BUFFER struct buffer text = {0};
		TRY(file_read(path, MAX_COPIED_BYTES, &text));
		AUTO_FREE char *folder = xstrndup(path, (size_t)(base_name(path) - path - 1));
		if (!copier->is_refresh)
			add_neighbours(copier, folder, buffer_text(&text), LISTED_FOLDER);
		length = write_redirected(copier, &text, to) ? 0 : -1;
	}
	while (length > 0)
		length = sendfile(to, from, NULL, INT32_MAX);
	// To make, a time of 0 or 1 means that a file does not exist.
	struct timespec time = is_product ? (struct timespec){.tv_sec = 86400} : status->st_mtim;
	if (length < 0 || futimens(to, (struct timespec[]){time, time}) < 0)
		return error_from_errno("cannot copy %s to %s", path, target);
	return NULL;
}

/** Whether the build or a run has written @target, the copy of @path. Such a file is theirs. */
static bool is_written_here(const struct copier *copier, const char *path, const char *target)
{
	struct stat status;
	if (lstat(target, &status) < 0 || S_ISLNK(status.st_mode))
		return false;
	AUTO_FREE char *key = xformat("%" PRIx64 "%s", file_modified_ns(&status), path);
	return interner_find(&copier->times, key) == NONE;
}

static struct error *copy_file(struct copier *copier, const char *path, const char *target,
			       const struct stat *status)
{
	AUTO_FREE char *entry = xformat("%c%" PRIx64 "-%jx %s", LISTED_FILE,
					file_modified_ns(status), (intmax_t)status->st_size, path);
	bool is_known = interner_find(&copier->before, entry) != NONE;
	bool is_product = !is_known && file_is_build_product(path);
	if (!is_product)
		buffer_add_bytes(&copier->list, entry, strlen(entry) + 1);
	if (is_known || (is_product && (copier->is_refresh || has_extension(path, "o lo obj"))) ||
	    has_extension(path, "gch pch") || ends_with(path, ".opt.yaml") ||
	    ends_with(path, ".opt-record.json.gz") || is_written_here(copier, path, target))
		return NULL;
	unlink(target);
	if (S_ISLNK(status->st_mode))
		return copy_link(copier, path, target);
	if (status->st_size > MAX_COPIED_BYTES && !is_product)
		return symlink(path, target) < 0 ? error_from_errno("cannot make %s", target)
						 : NULL;
	return copy_content(copier, path, target, status, is_product);
}

static bool holds_results(const char *folder)
{
	AUTO_FREE char *logs = xformat("%s/" STORED_BUILD_LOGS, folder);
	AUTO_FREE char *profile = xformat("%s/profile.db", folder);
	return path_exists(logs) || path_exists(profile);
}

/** Copy @path, and what is up to @depth folders below it. */
static struct error *copy_tree(struct copier *copier, const char *path, uint32_t depth, bool is_top)
{
	struct stat status;
	if (lstat(path, &status) < 0 || path_is_within(path, copier->build_dir))
		return NULL;
	if (copier->seen.strings.count > MAX_FILES || copier->bytes > MAX_TOTAL_BYTES)
		return error_advise(
			error_new("the project is too large to copy for each build: "
				  "%s is past %d files or 2 GB",
				  path, MAX_FILES),
			"Move its data and results to another folder, and link to them.");
	AUTO_FREE char *target = xformat("%s%s", copier->root, path);
	bool is_new = interner_find(&copier->seen, path) == NONE;
	intern(&copier->seen, path);
	if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
		return is_new ? copy_file(copier, path, target, &status) : NULL;
	const char *name = base_name(path);
	if (!S_ISDIR(status.st_mode) || !depth || strcmp(name, STORED_BUILDS) == 0)
		return NULL;
	// A build may ask for the version, and a run for another's results.
	if (!is_top && (is_one_of(name, strlen(name), ".git .hg .svn") || holds_results(path))) {
		if (!path_is_within(copier->build_dir, path) && symlink(path, target) < 0 &&
		    !path_exists(target))
			return error_from_errno("cannot make %s", target);
		return NULL;
	}
	TRY(folder_make(target));
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(path, &names));
	ARRAY_EACH(entry, &names) {
		AUTO_FREE char *below = xformat("%s/%s", path, *entry);
		TRY(copy_tree(copier, below, depth - 1, false));
	}
	return NULL;
}

static struct error *copy_places(struct copier *copier)
{
	// Copying a Makefile may add places.
	for (uint32_t i = 0; i < copier->places.strings.count; i++) {
		const char *place = copier->places.strings.items[i];
		AUTO_FREE char *parent = xformat("%s%.*s", copier->root,
						 (int)(base_name(place) - place - 1), place + 1);
		buffer_add_bytes(&copier->list, place, strlen(place) + 1);
		TRY(folder_make(parent));
		TRY(copy_tree(copier, place + 1, *place == LISTED_TREE ? UINT32_MAX : 1, true));
	}
	AUTO_FREE char *path = xformat("%s" LIST_FILE, copier->build_dir);
	return file_write(path, &copier->list);
}

/** Link the folders beside @path and beside each folder above it, which an input may name. */
static void link_surroundings(const struct copier *copier, const char *path)
{
	AUTO_FREE char *folder = xstrdup(path);
	for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
		*slash = '\0';
		AUTO(string_list_fini) string_list names = {0};
		error_free(folder_list(folder, &names));
		for (uint32_t i = 0; i < names.count && names.count <= MAX_NEIGHBOURS; i++) {
			AUTO_FREE char *original = xformat("%s/%s", folder, names.items[i]);
			AUTO_FREE char *target = xformat("%s%s", copier->root, original);
			if (path_is_folder(original) &&
			    !path_is_within(copier->build_dir, original) &&
			    symlink(original, target) < 0)
				continue; // It has been copied.
		}
	}
}

struct error *project_copy_make(const char *build_dir, const string_list *folders,
				const char *scripts)
{
	AUTO(copier_fini) struct copier copier;
	copier_init(&copier, build_dir);
	ARRAY_EACH(folder, folders)
		if (!tree_of(&copier, *folder))
			intern_format(&copier.places, "%c%s", LISTED_TREE, *folder);
	if (folders->count)
		add_neighbours(&copier, folders->items[0], scripts, LISTED_TREE);
	TRY(copy_places(&copier));
	ARRAY_EACH(folder, folders)
		link_surroundings(&copier, *folder);
	return NULL;
}

struct error *project_copy_refresh(const char *build_dir)
{
	AUTO(copier_fini) struct copier copier;
	copier_init(&copier, build_dir);
	copier.is_refresh = true;
	AUTO_FREE char *path = xformat("%s" LIST_FILE, build_dir);
	AUTO_BUFFER struct buffer list = {0};
	if (!path_exists(path))
		return NULL;
	TRY(file_read(path, MAX_LIST_SIZE, &list));
	for (size_t at = 0; at < list.length; at += strlen(list.bytes + at) + 1) {
		const char *entry = list.bytes + at;
		if (*entry && strchr(entry, '/') && !strstr(entry, "/../"))
			intern(*entry == LISTED_FILE ? &copier.before : &copier.places, entry);
	}
	ARRAY_EACH(entry, &copier.before.strings)
		intern_format(&copier.times, "%.*s%s", (int)strcspn(*entry + 1, "-"), *entry + 1,
			      strchr(*entry, '/'));
	TRY(copy_places(&copier));
	ARRAY_EACH(entry, &copier.before.strings) {
		const char *original = strchr(*entry, '/');
		AUTO_FREE char *target = xformat("%s%s", copier.root, original);
		if (!path_exists(original) && !is_written_here(&copier, original, target))
			unlink(target);
	}
	return NULL;
}

uint64_t project_copy_time_ns(const char *build_dir)
{
	AUTO_FREE char *path = xformat("%s" LIST_FILE, build_dir);
	struct stat status;
	return stat(path, &status) == 0 ? file_modified_ns(&status) : 0;
}

const char *project_copy_original(const char *build_dir, const char *path)
{
	size_t length = strlen(build_dir);
	return starts_with(path, build_dir) && starts_with(path + length, "/" PROJECT_COPY "/")
		       ? path + length + strlen("/" PROJECT_COPY)
		       : NULL;
}
