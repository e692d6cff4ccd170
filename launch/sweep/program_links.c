#include "sweep/program_links.h"

#include "base/files.h"
#include "base/text.h"
#include "compiler/project_copy.h"

#include <errno.h>
#include <unistd.h>

struct program {
	char *path; // relative to the build's folder
	off_t size;
};

typedef ARRAY(struct program) program_list;

/** libtool keeps a program in .libs, and writes a script above it that finds its libraries. */
static char *path_to_start(const char *folder, const char *name)
{
	int length =
		(int)strlen(folder) - (ends_with(folder, "/.libs") ? (int)strlen("/.libs") : 0);
	AUTO_FREE char *script = xformat("%.*s/%s", length, folder, name);
	return path_exists(script) ? TAKE(script) : xformat("%s/%s", folder, name);
}

static void find_programs(const char *build_dir, const char *folder, uint64_t start_ns,
			  program_list *found)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		struct stat status;
		if (lstat(path, &status) < 0 || strcmp(*name, "CMakeFiles") == 0)
			continue;
		if (S_ISDIR(status.st_mode))
			find_programs(build_dir, path, start_ns, found);
		if (!S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR) ||
		    file_modified_ns(&status) < start_ns || ends_with(*name, ".so") ||
		    strstr(*name, ".so.") || ends_with(*name, ".la") ||
		    !file_is_build_product(path))
			continue;
		AUTO_FREE char *start = path_to_start(folder, *name);
		ARRAY_PUSH(found, (struct program){xstrdup(start + strlen(build_dir) + 1),
						   status.st_size});
	}
}

static int compare_largest_first(const void *left, const void *right)
{
	const struct program *a = left, *b = right;
	return a->size != b->size ? ORDER(b->size, a->size) : strcmp(a->path, b->path);
}

static struct error *add_link(const char *build_dir, const char *name, const char *path)
{
	AUTO_FREE char *link = xformat("%s/%s", build_dir, name);
	if (symlink(path, link) < 0 && errno != EEXIST)
		return error_from_errno("cannot make %s", link);
	return NULL;
}

struct error *program_links_make(const char *build_dir, uint64_t start_ns)
{
	AUTO_ARRAY program_list programs = {0};
	find_programs(build_dir, build_dir, start_ns, &programs);
	ARRAY_SORT(&programs, compare_largest_first);
	struct error *error = NULL;
	ARRAY_EACH(program, &programs)
		if (!error)
			error = add_link(build_dir, base_name(program->path), program->path);
	if (!error && programs.count)
		error = add_link(build_dir, "program", programs.items->path);
	ARRAY_EACH(program, &programs)
		free(program->path);
	return error;
}
