#include "init/project.h"

#include "base/files.h"
#include "base/text.h"
#include "names/files.h"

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
		project->has_language[language] = true;
		if (language && project->kind == BUILT_BY_HAND && is_plain(*name))
			ARRAY_PUSH(&project->sources, xstrdup(*name));
		AUTO_BUFFER struct buffer text = {0};
		read_text(folder, *name, &text);
		project->uses_mpi = project->uses_mpi ||
				    matches(&text, "include *[<\"']mpif?\\.h|^[ \t]*use +mpi");
		project->uses_openmp =
			project->uses_openmp || matches(&text, "pragma +omp|[!c*]\\$omp");
	}
}

/** The Makefile of @folder, or failing that a template for one, such as Makefile.linux. */
static char *find_makefile(const char *folder)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	const char *found = NULL;
	ARRAY_EACH(name, &names) {
		if (is_one_of(*name, strlen(*name), "GNUmakefile Makefile makefile"))
			return xstrdup(*name);
		if (!found && is_plain(*name) && starts_with(*name, "Makefile.") &&
		    !ends_with(*name, ".am") && !ends_with(*name, ".in"))
			found = *name;
	}
	return found ? xstrdup(found) : NULL;
}

/** Of several versions of a program, the one with OpenMP is taken, and else the one with MPI. */
static void find_makefile_below(struct project *project)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(".", &names));
	int best = 0;
	ARRAY_EACH(name, &names) {
		int merit = strcasestr(*name, "omp") || strcasestr(*name, "openmp") ? 4
			    : strcasestr(*name, "mpi")                              ? 3
			    : starts_with_any(*name, "src source")
				    ? 2
				    : !starts_with_any(*name, "doc test");
		char *makefile = merit > best && is_plain(*name) ? find_makefile(*name) : NULL;
		if (!makefile)
			continue;
		best = merit;
		project_fini(project);
		*project = (struct project){.folder = xstrdup(*name), .makefile = makefile};
	}
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strstr(at, word)); at++) {
		char next = at[strlen(word)];
		if ((at == text || strchr(" \t\n=", at[-1])) && (!next || strchr(" \t\r\n", next)))
			return true;
	}
	return false;
}

static void read_makefile(struct project *project)
{
	static const struct compiler_name known[] = {
		{"gcc", LANGUAGE_C, false},
		{"cc", LANGUAGE_C, false},
		{"clang", LANGUAGE_C, false},
		{"icc", LANGUAGE_C, false},
		{"icx", LANGUAGE_C, false},
		{"g++", LANGUAGE_CXX, false},
		{"c++", LANGUAGE_CXX, false},
		{"clang++", LANGUAGE_CXX, false},
		{"icpc", LANGUAGE_CXX, false},
		{"icpx", LANGUAGE_CXX, false},
		{"gfortran", LANGUAGE_FORTRAN, false},
		{"f95", LANGUAGE_FORTRAN, false},
		{"flang", LANGUAGE_FORTRAN, false},
		{"ifort", LANGUAGE_FORTRAN, false},
		{"ifx", LANGUAGE_FORTRAN, false},
		{"mpicc", LANGUAGE_C, true},
		{"mpiicc", LANGUAGE_C, true},
		{"mpicxx", LANGUAGE_CXX, true},
		{"mpic++", LANGUAGE_CXX, true},
		{"mpiCC", LANGUAGE_CXX, true},
		{"mpig++", LANGUAGE_CXX, true},
		{"mpiicpc", LANGUAGE_CXX, true},
		{"mpif90", LANGUAGE_FORTRAN, true},
		{"mpif77", LANGUAGE_FORTRAN, true},
		{"mpifort", LANGUAGE_FORTRAN, true},
		{"mpiifort", LANGUAGE_FORTRAN, true},
	};
	AUTO_BUFFER struct buffer content = {0};
	read_text(project->folder, project->makefile, &content);
	const char *text = buffer_text(&content);
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (project->has_language[known[i].language] && has_word(text, known[i].name))
			ARRAY_PUSH(&project->compilers, known[i]);
	for (const char *at = text; strcmp(project->folder, ".") == 0 && (at = strstr(at, "../"));
	     at++) {
		AUTO_FREE char *path =
			xstrndup(at, strlen("../") + strspn(at + strlen("../"), NAME_CHARACTERS));
		if (is_plain(base_name(path)) && path_exists(path))
			string_list_add_once(&project->neighbours, TAKE(path));
	}
}

void project_init(struct project *project)
{
	*project = (struct project){.folder = xstrdup(".")};
	AUTO_BUFFER struct buffer lists = {0};
	read_text(".", "CMakeLists.txt", &lists);
	if (lists.length) {
		project->kind = BUILT_BY_CMAKE;
		project->needs_old_cmake = matches(
			&lists, "cmake_minimum_required *\\( *VERSION +(2|3\\.[0-4])[^0-9]");
	} else {
		if (!(project->makefile = find_makefile(".")))
			find_makefile_below(project);
		project->kind = project->makefile ? BUILT_BY_MAKE : BUILT_BY_HAND;
	}
	scan_sources(project, project->folder, project->kind == BUILT_BY_HAND ? MAX_DEPTH : 0,
		     &(uint32_t){MAX_FILES});
	if (project->kind == BUILT_BY_MAKE)
		read_makefile(project);
}

void project_fini(struct project *project)
{
	free(project->folder);
	free(project->makefile);
	string_list_fini(&project->sources);
	string_list_fini(&project->neighbours);
	free(project->compilers.items);
}
