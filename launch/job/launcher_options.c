#include "job/launcher_options.h"

#include "base/text.h"
#include "job/program.h"

bool option_is(const char *word, const char *names)
{
	const char *name = word + strspn(word, "-");
	return name > word && is_one_of(name, strlen(name), names);
}

/** The values of the option at @word, as far as they could be mistaken for a program. */
static int count_values(char *const *word)
{
	if (option_is(*word, "mca gmca prtemca pmixmca omca gomca gpmixmca"))
		return 2;
	if (option_is(*word, "env genv"))
		return word[1] && strchr(word[1], '=') ? 1 : 2;
	return option_is(*word, "x tune am amca H host hosts hostfile machinefile f rankfile rf "
				"app configfile envlist genvlist launcher launcher-exec bootstrap "
				"bootstrap-exec launch-agent exec-agent rtos runtime-options "
				"output output-filename preload-files map-by bind-to rank-by");
}

static bool is_program(const char *word)
{
	AUTO_FREE char *program = program_find(word, getenv("PATH"));
	AUTO_FREE char *here = program_find(word, ".");
	return program || here;
}

char **option_next(char **word)
{
	bool may_be_value = **word == '-' && !count_values(word);
	for (int left = **word == '-' ? count_values(word) : 0; left && word[1]; left--)
		word++;
	bool in_program = false;
	while (*++word) {
		if (strcmp(*word, ":") == 0)
			in_program = false;
		else if (in_program)
			continue;
		else if (**word == '-' && strcmp(*word, "--") != 0)
			return word;
		else
			in_program = **word == '-' || !may_be_value || is_program(*word);
		may_be_value = false;
	}
	return NULL;
}
