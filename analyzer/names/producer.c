#include "names/producer.h"

#include "base/buffer.h"
#include "base/text.h"

void build_fini(struct build *build)
{
	string_list_fini(&build->compilers);
	string_list_fini(&build->flags);
}

/** Whether a space and a flag are at @at. Classic flang is " F90 Flang - 1.5 2017-05-01". */
static bool is_before_flag(const char *at)
{
	return starts_with(at, " -") && at[2] && at[2] != ' ';
}

char *producer_with_flags(const char *producer, const char *flags)
{
	struct buffer text = {0};
	buffer_add(&text, producer);
	AUTO_FREE char *words = xstrdup(flags);
	for (char *rest = words, *word; (word = strsep(&rest, " "));) {
		// The driver adds --intel, and writes -xHost as two words.
		if (strcmp(word, "-x") == 0 && rest)
			buffer_format(&text, " -x%s", strsep(&rest, " "));
		else if (*word == '-' ? strcmp(word, "--intel") != 0
				      : *word && text.length > strlen(producer))
			buffer_format(&text, " %s", word);
	}
	return buffer_take(&text);
}

/** gcc spells -march=native out: the processor, each feature that it has or lacks, and its caches.
 */
static char *restore_native(const char *flags)
{
	const char *caches = strstr(flags, " --param=l1-cache-size=");
	caches = caches ? caches : strstr(flags, " --param l1-cache-size=");
	const char *first = NULL;
	for (const char *at = flags; caches && (at = strstr(at, " -march=")) && at < caches; at++)
		first = at;
	const char *last = first ? strstr(caches, "l2-cache-size=") : NULL;
	if (!last || !memmem(first, (size_t)(caches - first), " -mno-", strlen(" -mno-")))
		return xstrdup(flags);
	last += strcspn(last, " ");
	if (starts_with(last, " -mtune="))
		last += 1 + strcspn(last + 1, " ");
	return xformat("%.*s -march=native%s", (int)(first - flags), flags, last);
}

/**
 * A producer looks like "GNU C17 12.2.0 -O3 --param x=1". With clang's -grecord-command-line it
 * holds the whole command.
 */
void build_add_producer(struct build *build, const char *producer)
{
	producer += strspn(producer, " ");
	size_t length = 0;
	while (producer[length] && !is_before_flag(producer + length) &&
	       !starts_with(producer + length, " /"))
		length++;
	string_list_add_once(&build->compilers, xstrndup(producer, length));

	AUTO_FREE char *words = restore_native(producer + length);
	for (char *rest = words, *word; (word = strsep(&rest, " "));) {
		bool of_one_file =
			is_one_of(word, strlen(word), "-o -c -MF -MT -MD -I -L") ||
			starts_with_any(word, "-I -L -l -fintrinsic-modules-path -fpre-include");
		if (strcmp(word, "--param") == 0 && rest)
			string_list_add_once(&build->flags,
					     xformat("--param=%s", strsep(&rest, " ")));
		else if (is_one_of(word, strlen(word), "-D -U") && rest)
			string_list_add_once(&build->flags,
					     xformat("%s%s", word, strsep(&rest, " ")));
		else if (word[0] == '-' && !of_one_file)
			string_list_add_once(&build->flags, xstrdup(word));
	}
}

/** Every program contains gcc's start-up files, so gcc is listed only if no other compiler is. */
void build_add_comment(struct build *build, const char *comment)
{
	for (int wants_gcc = false; wants_gcc <= true && !build->compilers.count; wants_gcc++) {
		AUTO_FREE char *lines = xstrdup(comment);
		for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
			if (*line && !starts_with(line, "Linker") &&
			    starts_with(line, "GCC:") == wants_gcc)
				string_list_add_once(&build->compilers, xstrdup(line));
	}
}

enum compiler compiler_of(const char *producer)
{
	if (!producer)
		return COMPILER_OTHER;
	AUTO_FREE char *name = xstrndup(producer, strcspn(producer, "/"));
	return starts_with(name, "GNU ") && !starts_with(name, "GNU AS")    ? COMPILER_GCC
	       : strstr(name, "oneAPI") || strstr(name, "Intel(R) Fortran") ? COMPILER_INTEL
	       : strstr(name, "flang")                                      ? COMPILER_FLANG
	       : strstr(name, "clang") || starts_with(name, "Arm ")         ? COMPILER_CLANG
									    : COMPILER_OTHER;
}

bool producer_has_flags(const char *producer)
{
	return producer_has(producer, "-");
}

const char *producer_flag(const char *producer, const char *prefixes)
{
	const char *last = "";
	for (const char *at = producer; at && (at = strstr(at, " -")); at++)
		if (is_before_flag(at) && starts_with_any(at + 1, prefixes))
			last = at + 1;
	return last;
}

bool producer_flag_is(const char *producer, const char *prefixes, const char *flags)
{
	const char *flag = producer_flag(producer, prefixes);
	return *flag && is_one_of(flag, strcspn(flag, " "), flags);
}

bool producer_has_fast_math(const char *producer)
{
	return producer_flag_is(producer, "-ffast-math -fno-fast-math", "-ffast-math") ||
	       producer_flag_is(producer, "-O", "-Ofast");
}
