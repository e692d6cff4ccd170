#include "init/project.h"

#include "base/files.h"
#include "base/text.h"
#include "names/files.h"

#include <ctype.h>
#include <regex.h>

// A large tree is known well enough from its first files.
#define MAX_DEPTH 4
#define MAX_FILES 5000
#define MAX_FILE_BYTES (4 << 20)

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+.-"

/** Only such names go into the file, so none needs quotes for YAML or the shell. */
static bool is_plain(const char *name)
{
	return *name && *name != '.' && *name != '-' && !name[strspn(name, NAME_CHARACTERS)];
}

static enum language source_language(const char *name)
{
	// None of the compilers that a sweep is written for builds CUDA.
	return ends_with(name, ".cu") ? LANGUAGE_UNKNOWN : language_of_file(name);
}

static bool matches(const struct buffer *text, const char *pattern)
{
	regex_t compiled;
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB | REG_NEWLINE) != 0)
		return false;
	bool found = regexec(&compiled, buffer_text(text), 0, NULL, 0) == 0;
	regfree(&compiled);
	return found;
}

static void read_text(const char *folder, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, name);
	AUTO_CLOSE int regular = file_open_regular(path);
	if (regular >= 0)
		error_free(file_read(path, MAX_FILE_BYTES, text));
}

static void scan_sources(struct project *project, const char *folder, int depth,
			 uint32_t *files_left)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		enum language language = source_language(*name);
		if (!*files_left || **name == '.' || strcmp(*name, "CMakeFiles") == 0)
			continue;
		--*files_left;
		if (depth < MAX_DEPTH && path_is_folder(path))
			scan_sources(project, path, depth + 1, files_left);
		if (!language && !ends_with(*name, ".h") && !ends_with(*name, ".hpp"))
			continue;
		project->needs.has_language[language] = true;
		if (language && project->kind == BUILT_BY_HAND && is_plain(*name))
			ARRAY_PUSH(&project->sources, xstrdup(*name));
		AUTO_BUFFER struct buffer text = {0};
		read_text(folder, *name, &text);
		project->needs.uses_mpi =
			project->needs.uses_mpi ||
			matches(&text, "include *[<\"']mpif?\\.h|^[ \t]*use +mpi");
		project->needs.uses_openmp =
			project->needs.uses_openmp || matches(&text, "pragma +omp|[!c*]\\$omp");
	}
}

/** The file that builds @folder, or NULL. A template such as Makefile.linux is the last resort. */
static char *find_build_file(const char *folder, enum build_system *kind)
{
	// Autotools are known by their input, since other scripts are called `configure` too.
	static const struct {
		const char *name;
		enum build_system kind;
	} known[] = {
		{"CMakeLists.txt", BUILT_BY_CMAKE},   {"config.status", BUILT_BY_AUTOTOOLS},
		{"configure", BUILT_BY_AUTOTOOLS},    {"configure.ac", BUILT_BY_AUTOTOOLS},
		{"configure.in", BUILT_BY_AUTOTOOLS}, {"GNUmakefile", BUILT_BY_MAKE},
		{"makefile", BUILT_BY_MAKE},          {"Makefile", BUILT_BY_MAKE},
	};
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	bool has_autotools = false;
	ARRAY_EACH(name, &names)
		has_autotools |=
			is_one_of(*name, strlen(*name), "configure.ac configure.in Makefile.in");
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		*kind = known[i].kind;
		ARRAY_EACH(name, &names)
			if (strcmp(*name, known[i].name) == 0 &&
			    (*kind != BUILT_BY_AUTOTOOLS || has_autotools))
				return xstrdup(*name);
	}
	ARRAY_EACH(name, &names)
		if (is_plain(*name) && starts_with(*name, "Makefile.") &&
		    !ends_with(*name, ".am") && !ends_with(*name, ".in"))
			return xstrdup(*name);
	*kind = BUILT_BY_HAND;
	return NULL;
}

/** Whether one of the words in @name, which punctuation parts, is among the lower-case @words. */
static bool has_word(const char *name, const char *words)
{
	AUTO_FREE char *lower = xstrdup(name);
	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	for (char *rest = lower; rest;) {
		const char *word = strsep(&rest, "_+.-");
		if (*word && is_one_of(word, strlen(word), words))
			return true;
	}
	return false;
}

/** Of several versions of a program, the one with OpenMP is taken, and else the one with MPI. */
static int merit_of(const char *folder)
{
	return has_word(folder, "doc docs documentation man test tests") ? 0
	       : has_word(folder, "omp openmp")                          ? 4
	       : has_word(folder, "mpi")                                 ? 3
	       : has_word(folder, "src source sources")                  ? 2
									 : 1;
}

static void find_build_file_below(struct project *project)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(".", &names));
	// Beside sources, a folder of no telling name is more likely a library of theirs.
	int best = 0;
	ARRAY_EACH(name, &names)
		best |= source_language(*name) != LANGUAGE_UNKNOWN;
	AUTO(string_list_fini) string_list folders = {0};
	ARRAY_EACH(name, &names) {
		enum build_system kind;
		int merit = is_plain(*name) ? merit_of(*name) : 0;
		AUTO_FREE char *file = merit ? find_build_file(*name, &kind) : NULL;
		if (file)
			ARRAY_PUSH(&folders, xstrdup(*name));
		if (!file || merit <= best)
			continue;
		best = merit;
		project_fini(project);
		*project = (struct project){
			.kind = kind, .folder = xstrdup(*name), .build_file = TAKE(file)};
	}
	ARRAY_EACH(folder, &folders)
		if (strcmp(*folder, project->folder) != 0)
			ARRAY_PUSH(&project->other_folders, xstrdup(*folder));
}

void project_init(struct project *project)
{
	*project = (struct project){.folder = xstrdup(".")};
	project->build_file = find_build_file(".", &project->kind);
	if (!project->build_file)
		find_build_file_below(project);
	if (project->kind == BUILT_BY_CMAKE) {
		AUTO_BUFFER struct buffer lists = {0};
		read_text(project->folder, project->build_file, &lists);
		project->needs_old_cmake = matches(
			&lists, "cmake_minimum_required *\\( *VERSION +(2|3\\.[0-4])[^0-9]");
	}
	scan_sources(project, project->folder, project->kind == BUILT_BY_HAND ? MAX_DEPTH : 0,
		     &(uint32_t){MAX_FILES});
}

void project_fini(struct project *project)
{
	free(project->folder);
	free(project->build_file);
	string_list_fini(&project->sources);
	string_list_fini(&project->other_folders);
}
