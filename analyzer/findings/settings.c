#include "findings/settings.h"

#include "base/text.h"
#include "measures/builds.h"

// These change no code, or are what gcc adds by itself.
#define IDLE_FLAGS                                                                                 \
	"-g -W -fsave-optimization-record -frecord- -mtune=generic -fltrans -fno-openmp "          \
	"-fno-openacc -fcf-protection=none -fasynchronous-unwind-tables -fPIE -fno-pie"

#define FOR_FILE " for "

static void add_flags(string_list *words, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	for (char *rest = copy, *word; (word = strsep(&rest, " \t\n"));)
		if (word[0] == '-' && !starts_with_any(word, IDLE_FLAGS))
			string_list_add_once(words, xstrdup(word));
}

/** Add "FLAGS for FILE" for each of the @lines of CROSSPROF_FILE_FLAGS. */
static void add_file_flags(string_list *words, const char *lines)
{
	AUTO_FREE char *copy = xstrdup(lines);
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		// A colon within a name has no space or dash after it.
		const char *file = line;
		while ((line = strchr(line, ':')) && !strchr(" \t\r-", line[1]))
			line++;
		if (!line)
			continue;
		*line++ = '\0';
		line += strspn(line, " \t");
		string_list_add_once(words,
				     xformat("%s" FOR_FILE "%s", *line ? line : "no added flags",
					     file + strspn(file, " \t")));
	}
}

/** Whether @value is the name of @profile's program, or the end of its path. */
static bool names_program(const struct profile *profile, const char *value)
{
	while (starts_with_any(value, "./ ../ /"))
		value = strchr(value, '/') + 1;
	AUTO_FREE char *end = xformat("/%s", value);
	ARRAY_EACH(module, &profile->modules)
		if (module->kind == MODULE_BINARY && ends_with(module->path, end))
			return true;
	return false;
}

static string_list words_of(const struct table *table, uint32_t variant, const struct build *build)
{
	const struct profile *profile = &variant_run(table->variants, variant)->profile;
	string_list words = {0};
	ARRAY_EACH(flag, &build->flags)
		add_flags(&words, *flag);
	ARRAY_EACH(setting, &profile->settings)
		string_list_add_once(&words, xstrdup(*setting));
	ARRAY_EACH(variable, &table->variants->items[variant].variables) {
		const char *value = *variable + strcspn(*variable, "=");
		value += strspn(value, "= ");
		if (starts_with(*variable, "CROSSPROF_FILE_FLAGS="))
			add_file_flags(&words, value);
		else if (*value == '-')
			add_flags(&words, value);
		else if (*value && !names_program(profile, value))
			string_list_add_once(&words, xstrdup(*variable));
	}
	return words;
}

static bool has_word(const string_list *list, const char *word)
{
	ARRAY_EACH(candidate, list)
		if (strcmp(word, *candidate) == 0)
			return true;
	return false;
}

/** Whether @word gives @flag to one file. */
static bool gives_to_file(const char *word, const char *flag)
{
	return strstr(word, FOR_FILE) && is_one_of(flag, strlen(flag), word);
}

/** The words of @list that @other lacks. The debug data repeats a file's flags, which are told
 * once. */
static string_list without(const string_list *list, const string_list *other)
{
	string_list rest = {0};
	ARRAY_EACH(word, list) {
		bool is_left_out = has_word(other, *word);
		ARRAY_EACH(candidate, list)
			is_left_out |=
				gives_to_file(*candidate, *word) && !has_word(other, *candidate);
		if (!is_left_out)
			ARRAY_PUSH(&rest, xstrdup(*word));
	}
	return rest;
}

struct settings_difference settings_difference(const struct table *table, uint32_t from,
					       uint32_t to)
{
	AUTO(build_fini) struct build old = build_of(&variant_run(table->variants, from)->profile);
	AUTO(build_fini) struct build new = build_of(&variant_run(table->variants, to)->profile);
	AUTO(string_list_fini) string_list before = words_of(table, from, &old);
	AUTO(string_list_fini) string_list after = words_of(table, to, &new);
	AUTO(string_list_fini) string_list compilers = without(&new.compilers, &old.compilers);
	struct settings_difference difference = {.removed = without(&before, &after),
						 .added = without(&after, &before)};
	// With -flto, gcc calls itself "GNU GIMPLE 12.2.0" whatever the language.
	ARRAY_EACH(compiler, &compilers)
		difference.has_other_compiler |=
			!old.compilers.count || compiler_of(*compiler) != COMPILER_GCC ||
			compiler_of(old.compilers.items[0]) != COMPILER_GCC ||
			strcmp(strrchr(*compiler, ' '), strrchr(old.compilers.items[0], ' ')) != 0;
	return difference;
}

void settings_difference_fini(struct settings_difference *difference)
{
	string_list_fini(&difference->removed);
	string_list_fini(&difference->added);
}

/** Whether one of @words takes the place of @word, as -O3 does that of -O2. */
static bool is_overridden(const char *word, const char *words)
{
	size_t length = starts_with(word, "-O") ? strlen("-O") : strcspn(word, "=") + 1;
	for (const char *at = words; at; at = strchr(at + 1, ' '))
		if (strncmp(at + (*at == ' '), word, length) == 0)
			return true;
	return false;
}

/** Whether one of @words turns @word off, so that leaving @word out comes to the same. */
static bool is_undone(const char *word, const char *words)
{
	AUTO_FREE char *opposite =
		starts_with(word, "-D") ? xformat("-U%.*s", (int)strcspn(word + 2, "="), word + 2)
		: starts_with(word, "-fno-")       ? xformat("-f%s", word + strlen("-fno-"))
		: starts_with(word, "-fsanitize=") ? xstrdup("-fno-sanitize=all")
		: starts_with_any(word, "-fcheck= -fbounds-check") ? xstrdup("-fcheck=no-all")
								   : NULL;
	return opposite && is_one_of(opposite, strlen(opposite), words);
}

bool settings_differ_by(const struct settings_difference *difference, const char *words)
{
	uint32_t count = 0;
	for (const char *at = words; *(at += strspn(at, " ")); at += strcspn(at, " "))
		count++;
	bool adds = difference->added.count == count,
	     undoes = !difference->added.count && difference->removed.count;
	ARRAY_EACH(word, &difference->added)
		adds &= is_one_of(*word, strlen(*word), words);
	ARRAY_EACH(word, &difference->removed) {
		adds &= is_overridden(*word, words) || is_undone(*word, words);
		undoes &= is_undone(*word, words);
	}
	return !difference->has_other_compiler && (adds || undoes);
}
