#include "code/sources.h"

#include "base/files.h"
#include "base/text.h"
#include "code/source_fit.h"
#include "names/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MAX_FILE_SIZE (8 << 20)
#define MAX_TOTAL_SIZE (64 << 20)

// A build folder lies this far below its sources at most, as in build/release/bin.
#define MAX_BUILD_DEPTH 3

// A file that is found by its name must fit in this many places, or a namesake could by chance.
#define LEAST_PLACES 3

// Compilers point to an odd place now and then, so a file may miss one place in this many. One
// whose lines have moved misses from a fifth to three quarters of them. The limit is looser for a
// file whose path and times are right, since compilers that were not tried may count columns
// otherwise.
#define PLACES_PER_MISS 100
#define PLACES_PER_MISS_IF_UNTOUCHED 10

void sources_fini(struct sources *sources)
{
	ARRAY_EACH(source, &sources->files)
		source_fini(source);
	free(sources->files.items);
	map_fini(&sources->by_path);
}

/** The search for one file. */
struct source_search {
	struct sources *sources;
	struct resolver_module *module;
	const char *path;
	uint64_t built_ns;
	bool binary_was_copied;
	struct source found;
};

enum source_place {
	PLACE_RECORDED, // the path in the debug data
	PLACE_NAMED,    // in a folder that the user named
	PLACE_GUESSED,
};

static uint64_t changed_ns(const struct stat *status)
{
	return (uint64_t)status->st_ctim.tv_sec * 1000000000u + (uint64_t)status->st_ctim.tv_nsec;
}

/** Whether the file at @path was created after it was last written, as by `cp -a` or `tar`. */
static bool was_copied(const char *path)
{
	struct statx status;
	if (statx(AT_FDCWD, path, 0, STATX_BTIME | STATX_MTIME, &status) < 0 ||
	    !(status.stx_mask & STATX_BTIME))
		return false;
	return status.stx_btime.tv_sec != status.stx_mtime.tv_sec
		       ? status.stx_btime.tv_sec > status.stx_mtime.tv_sec
		       : status.stx_btime.tv_nsec > status.stx_mtime.tv_nsec;
}

/**
 * `mv`, `cp -p` and `tar` give an older file its old modification time, but its time of change
 * shows when it was put there. That time says nothing once the whole build has been copied or
 * unpacked.
 */
static bool is_untouched(const struct source_search *search, const struct stat *status)
{
	return file_modified_ns(status) <= search->built_ns &&
	       (search->binary_was_copied || changed_ns(status) <= search->built_ns);
}

static bool try_file(struct source_search *search, const char *path, enum source_place place)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct stat status;
	if (!real || !file_is_source(real) || stat(real, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_size > MAX_FILE_SIZE || search->sources->size > MAX_TOTAL_SIZE ||
	    (place != PLACE_NAMED && !is_untouched(search, &status)))
		return false;
	AUTO_BUFFER struct buffer content = {0};
	struct error *error = file_read(real, MAX_FILE_SIZE, &content);
	error_free(error);
	if (error || strlen(buffer_text(&content)) != content.length)
		return false;
	struct source source = {0};
	source_set_text(&source, buffer_text(&content));
	struct source_fit fit = source_fit_test(&source, search->path, &search->module->debug);
	bool is_likely = place == PLACE_RECORDED && !search->binary_was_copied;
	if (fit.misses >
		    fit.places / (is_likely ? PLACES_PER_MISS_IF_UNTOUCHED : PLACES_PER_MISS) ||
	    (place == PLACE_GUESSED && fit.places < LEAST_PLACES)) {
		source_fini(&source);
		return false;
	}
	search->sources->size += content.length;
	search->found = source;
	return true;
}

/** Try the whole path below @folder, and then ever less of it, down to the file's name. */
static bool try_folder(struct source_search *search, const char *folder, enum source_place place)
{
	for (const char *end = search->path; folder && end; end = strchr(end, '/')) {
		end += strspn(end, "/");
		AUTO_FREE char *path = xformat("%s/%s", folder, end);
		if (try_file(search, path, place))
			return true;
	}
	return false;
}

static void search_all(struct source_search *search, const struct resolver *resolver)
{
	if (search->path[0] == '/' && try_file(search, search->path, PLACE_RECORDED))
		return;
	for (uint32_t i = 0; resolver->source_folders && i < resolver->source_folders->count; i++)
		if (try_folder(search, resolver->source_folders->items[i], PLACE_NAMED))
			return;
	// If a file is there and was refused, a copy elsewhere is likely to be another version too.
	if ((search->path[0] == '/' && path_exists(search->path)) ||
	    try_folder(search, resolver->job_folder, PLACE_GUESSED) ||
	    try_folder(search, ".", PLACE_GUESSED))
		return;
	AUTO_FREE char *folder = xstrdup(search->module->recorded.path);
	for (int depth = 0; depth <= MAX_BUILD_DEPTH && strrchr(folder, '/'); depth++) {
		*strrchr(folder, '/') = '\0';
		if (*folder && try_folder(search, folder, PLACE_GUESSED))
			return;
	}
}

/**
 * Fill @source with the lines of @path that a finished profile keeps. Counting must find the loops
 * that finishing found, and is not told where the sources were.
 */
static void use_stored_lines(const struct hot_code *code, const char *path, struct source *source)
{
	AUTO_ARRAY ARRAY(const char *) lines = {0};
	ARRAY_EACH(db_row, &code->source) {
		if (!db_row->line || db_row->line > MAX_FILE_SIZE ||
		    strcmp(db_row->file, path) != 0)
			continue;
		ARRAY_EXTEND(&lines, db_row->line);
		lines.items[db_row->line - 1] = db_row->text;
	}
	AUTO_BUFFER struct buffer text = {0};
	ARRAY_EACH(line, &lines)
		buffer_format(&text, "%s\n", *line ? *line : "");
	if (lines.count)
		source_set_text(source, text.bytes);
}

const struct source *sources_find(struct sources *sources, const struct resolver *resolver,
				  struct resolver_module *module, const char *path)
{
	uint32_t *index = map_at(&sources->by_path,
				 map_pair((uint32_t)(module - resolver->modules.items),
					  interner_number(&resolver->profile->strings, path)));
	if (*index == NONE) {
		struct source_search search = {.sources = sources,
					       .module = module,
					       .path = path,
					       .built_ns = binary_built_ns(&module->recorded)};
		search.binary_was_copied = was_copied(module->recorded.path);
		search_all(&search, resolver);
		if (!search.found.starts.count)
			use_stored_lines(&resolver->stored_code, path, &search.found);
		*index = ARRAY_PUSH(&sources->files, search.found);
	}
	const struct source *source = &sources->files.items[*index];
	return source->starts.count ? source : NULL;
}
