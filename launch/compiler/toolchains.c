#include "compiler/toolchains.h"

#include "base/files.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "compiler/command.h"
#include "stand_in_format.h"

#include <unistd.h>

#define TRIAL_LIMIT_S 60
#define NEWEST_LLVM 24
#define OLDEST_LLVM 13

static bool is_program(const char *path)
{
	return access(path, X_OK) == 0 && !path_is_folder(path);
}

char *command_find(const char *name)
{
	if (strchr(name, '/'))
		return is_program(name) ? path_absolute(name) : NULL;
	const char *variable = getenv("PATH");
	AUTO_FREE char *folders = xstrdup(variable ? variable : "/usr/bin:/bin");
	for (char *rest = folders; rest;) {
		const char *folder = strsep(&rest, ":");
		AUTO_FREE char *path = xformat("%s/%s", *folder ? folder : ".", name);
		if (is_program(path))
			return path_absolute(path);
	}
	return NULL;
}

/** The command that differs from @compiler only in its language. */
static char *find_sibling(const char *compiler, enum language language)
{
	const char *base = base_name(compiler);
	struct compiler_name name = compiler_name_parse(base);
	for (const struct compiler_family *row = name.family;
	     row && row->name && strcmp(row->name, name.family->name) == 0; row++) {
		AUTO_FREE char *sibling =
			xformat("%.*s%s%s", (int)((size_t)(base - compiler) + name.prefix_length),
				compiler, row->compilers[language - LANGUAGE_C], name.version);
		char *path = command_find(sibling);
		if (path)
			return path;
	}
	return NULL;
}

char *toolchain_compiler(const char *toolchain, enum language language)
{
	char *sibling = find_sibling(toolchain, language);
	if (sibling)
		return sibling;
	AUTO_FREE char *path = command_find(toolchain);
	if (!path || language == LANGUAGE_C)
		return TAKE(path);
	// A name such as `cc` tells its family only by where it leads.
	AUTO_FREE char *real = realpath(path, NULL);
	return real ? find_sibling(real, language) : NULL;
}

const char *compiler_family(const char *compiler)
{
	AUTO_FREE char *path = command_find(compiler);
	AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;
	struct compiler_name name = compiler_name_parse(real ? base_name(real) : "");
	if (!name.family)
		name = compiler_name_parse(base_name(compiler));
	return name.family ? name.family->name : "";
}

const char *mpi_wrapper(enum language language)
{
	static const char *const wrappers[LANGUAGES] = {NULL, "mpicc", "mpicxx", "mpif90"};
	AUTO_FREE char *path = command_find(wrappers[language]);
	return path ? wrappers[language] : NULL;
}

/** Whether @compiler builds a few lines that have the @needs. Its messages go to @output. */
static bool builds(const char *compiler, enum language language, const char *flags,
		   const struct toolchain_needs *needs, struct buffer *output)
{
	static const char *const files[LANGUAGES] = {NULL, "a.c", "a.cpp", "a.f90"};
	static const char *const variables[LANGUAGES] = {NULL, "CC", "CXX", "FC"};
	const char *wrapper = needs->uses_mpi ? mpi_wrapper(language) : NULL;
	AUTO_FREE char *word = shell_word(compiler);
	AUTO_BUFFER struct buffer script = {0};
	buffer_add(&script, "exec 2>&1; trial=$(mktemp -d) && cd \"$trial\" || exit\n"
			    "trap 'rm -rf \"$trial\"' EXIT; export LC_ALL=C\n");
	buffer_format(&script, "export OMPI_%1$s=%2$s MPICH_%1$s=%2$s I_MPI_%3$s=%2$s\n",
		      variables[language], word,
		      language == LANGUAGE_FORTRAN ? "F90" : variables[language]);
	if (language == LANGUAGE_FORTRAN)
		buffer_format(&script, "printf '%s%send\\n'", wrapper ? "use mpi\\n" : "",
			      needs->uses_openmp ? "use omp_lib\\n" : "");
	else
		buffer_format(&script, "printf '%s%s%sint main(void) { return 0; }\\n'",
			      wrapper ? "#include <mpi.h>\\n" : "",
			      needs->uses_openmp ? "#include <omp.h>\\n" : "",
			      language == LANGUAGE_CXX && needs->has_language[language]
				      ? "#include <new>\\n"
				      : "");
	buffer_format(&script, " >%1$s; %2$s %1$s", files[language], wrapper ? wrapper : word);
	if (needs->uses_openmp)
		buffer_add(&script, " -fopenmp");
	AUTO(string_list_fini) string_list words = {0};
	flags_split(flags, &words);
	ARRAY_EACH(flag, &words) {
		buffer_add_char(&script, ' ');
		buffer_add_shell_word(&script, *flag);
	}
	struct subprocess shell = {"sh", .argv = (char *[]){"sh", "-c", script.bytes, NULL}};
	struct error *error = subprocess_read(shell, TRIAL_LIMIT_S, output);
	error_free(error);
	return !error;
}

bool compiler_accepts(const char *compiler, enum language language, const char *flags)
{
	AUTO_BUFFER struct buffer output = {0};
	if (!compiler || !builds(compiler, language, flags, &(struct toolchain_needs){0}, &output))
		return false;
	// clang and Intel's compilers only warn of many flags that they ignore.
	AUTO(string_list_fini) string_list words = {0};
	flags_split(flags, &words);
	ARRAY_EACH(flag, &words)
		if (**flag == '-' && message_names_flag(buffer_text(&output), *flag))
			return false;
	return true;
}

bool compiler_refuses(const char *compiler, enum language language, const char *flags)
{
	AUTO_BUFFER struct buffer output = {0};
	AUTO_FREE char *all = xformat("-c %s", flags);
	return !builds(compiler, language, all, &(struct toolchain_needs){0}, &output);
}

/** The first line of @output that tells of an error, or else its first line. */
static char *error_line(const char *output)
{
	AUTO_FREE char *lines = xstrdup(*output ? output : "it failed without a message");
	for (char *rest = lines; rest;) {
		const char *line = strsep(&rest, "\n");
		// flang begins with a line that only says that there are errors.
		if (strcasestr(line, "error:") && !starts_with(line, "error: Semantic errors"))
			return printable(line);
	}
	return printable(lines);
}

/** Why @toolchain cannot build a program with the @needs, or NULL. */
static char *try_toolchain(const char *toolchain, const struct toolchain_needs *needs,
			   bool *has_all)
{
	static const char *const names[LANGUAGES] = {NULL, "C", "C++", "Fortran"};
	*has_all = false;
	for (int language = LANGUAGE_C; language < LANGUAGES; language++) {
		AUTO_FREE char *compiler = toolchain_compiler(toolchain, language);
		if (needs->has_language[language] && !compiler)
			return xformat("it has no %s compiler", names[language]);
	}
	*has_all = true;
	for (int language = LANGUAGES - 1; language >= LANGUAGE_C; language--) {
		AUTO_FREE char *compiler = toolchain_compiler(toolchain, language);
		AUTO_BUFFER struct buffer output = {0};
		if (needs->has_language[language] &&
		    !builds(compiler, language, "", needs, &output))
			return error_line(buffer_text(&output));
	}
	return NULL;
}

static void toolchain_fini(struct toolchain *toolchain)
{
	free(toolchain->name);
	free(toolchain->error);
}

static void add_family(struct toolchains *toolchains, const struct compiler_family *family,
		       const struct toolchain_needs *needs)
{
	// Of the versions that fail, the first that has all the languages has the telling error.
	struct toolchain best = {0};
	bool best_has_all = false;
	int last = strcmp(family->name, "clang") == 0 ? OLDEST_LLVM : NEWEST_LLVM + 1;
	for (int version = NEWEST_LLVM + 1; version >= last; version--) {
		AUTO(toolchain_fini)
		struct toolchain tried = {
			.family = family->name,
			.name = version > NEWEST_LLVM
					? xstrdup(family->compilers[0])
					: xformat("%s-%d", family->compilers[0], version)};
		AUTO_FREE char *path = command_find(tried.name);
		if (!path)
			continue;
		bool has_all;
		tried.error = try_toolchain(tried.name, needs, &has_all);
		if (!best.name || !tried.error || (has_all && !best_has_all)) {
			toolchain_fini(&best);
			best = tried;
			best_has_all = has_all;
			tried = (struct toolchain){0};
		}
		if (!best.error)
			break;
	}
	if (best.error)
		ARRAY_PUSH(&toolchains->refused, best);
	else if (best.name)
		ARRAY_PUSH(&toolchains->usable, best);
}

void toolchains_init(struct toolchains *toolchains, const struct toolchain_needs *needs)
{
	*toolchains = (struct toolchains){0};
	for (const struct compiler_family *family = compiler_families; family->name; family++)
		if (family == compiler_families || strcmp(family->name, family[-1].name) != 0)
			add_family(toolchains, family, needs);
}

void toolchains_fini(struct toolchains *toolchains)
{
	ARRAY_EACH(toolchain, &toolchains->usable)
		toolchain_fini(toolchain);
	ARRAY_EACH(toolchain, &toolchains->refused)
		toolchain_fini(toolchain);
	free(toolchains->usable.items);
	free(toolchains->refused.items);
}
