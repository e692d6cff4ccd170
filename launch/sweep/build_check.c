#include "sweep/build_check.h"

#include "base/console.h"
#include "base/progress.h"
#include "base/text.h"
#include "compiler/flags.h"
#include "compiler/notes.h"
#include "compiler/variables.h"
#include "sweep/private_copy.h"

static bool has_flag(const char *flags, const char *flag)
{
	AUTO(string_list_fini) string_list words = {0};
	flags_split(flags, &words);
	ARRAY_EACH(word, &words)
		if (strcmp(*word, flag) == 0)
			return true;
	return false;
}

/** The first of @flags that was refused for @file, or for any if that is NULL, and never taken. */
static char *find_refused(const struct compiler_notes *notes, const char *file, const char *flags)
{
	AUTO(string_list_fini) string_list words = {0};
	flags_split(flags, &words);
	ARRAY_EACH(flag, &words) {
		const char *refuser = NULL;
		bool is_taken = false;
		ARRAY_EACH(note, &notes->sources) {
			if (file && strcmp(note->file, file) != 0)
				continue;
			is_taken |= has_flag(note->flags, *flag);
			if (has_flag(note->refused, *flag))
				refuser = note->compiler;
		}
		if (refuser && !is_taken)
			return xformat("did not get %s, which %s refuses", *flag, refuser);
	}
	return NULL;
}

static char *check_file_flags(const struct compiler_notes *notes, const char *file_flags)
{
	AUTO_FREE char *lines = xstrdup(file_flags);
	for (char *rest = lines; rest;) {
		char *file;
		const char *flags = file_flags_split(strsep(&rest, "\n"), &file), *similar = NULL;
		if (!flags && !*file)
			continue;
		if (!flags)
			return xformat("has `%s` in " FILE_FLAGS_VARIABLE
				       ", whose lines must read `FILE: FLAGS`",
				       file);
		bool is_compiled = false;
		ARRAY_EACH(note, &notes->sources) {
			is_compiled |= strcmp(note->file, file) == 0;
			if (!similar || strcmp(base_name(note->file), base_name(file)) == 0)
				similar = note->file;
		}
		if (!is_compiled)
			return xformat("did not compile %s, which " FILE_FLAGS_VARIABLE
				       " names; its sources have names such as %s",
				       file, similar);
		char *refused = find_refused(notes, file, flags);
		if (refused)
			return refused;
	}
	return NULL;
}

static void tell_refused(const struct compiler_notes *notes, const char *name)
{
	AUTO(string_list_fini) string_list lines = {0};
	ARRAY_EACH(note, &notes->sources)
		if (*note->refused)
			string_list_add_once(&lines,
					     xformat("%s ran without %s", base_name(note->compiler),
						     note->refused));
	ARRAY_EACH(line, &lines) {
		progress_clear();
		say("crossprof: in the build of %s, %s, with which it fails.", name, *line);
	}
}

char *build_check_notes(const struct plan_build *build, const char *build_dir)
{
	AUTO(compiler_notes_fini) struct compiler_notes notes = {0};
	struct error *error = compiler_notes_read(build_dir, &notes);
	if (error) {
		char *problem = xformat("cannot be checked: %s", error->cause);
		error_free(error);
		return problem;
	}
	if (!notes.sources.count)
		return xstrdup(
			"compiled nothing that could be given its compiler and flags. Either "
			"all was up to date, or the compiler is unknown, static or in a "
			"container");
	char *problem = find_refused(&notes, NULL, build_variable(build, FLAGS_VARIABLE));
	if (!problem)
		problem = check_file_flags(&notes, build_variable(build, FILE_FLAGS_VARIABLE));
	if (!problem)
		tell_refused(&notes, build->name);
	return problem;
}
