#include "cli/sweep_file.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/sampling_options.h"
#include "job/sampling.h"
#include "sweep/folder.h"
#include "sweep/plan_reader.h"

#include <fcntl.h>
#include <unistd.h>

static struct error *check_record_options(char **words)
{
	static const char *const refused[] = {"--output", "--force", "--help"};
	AUTO(arguments_fini) struct arguments arguments;
	TRY(arguments_init(&arguments, &record_command, words));
	if (arguments.words.count)
		return error_advise(error_new("`%s` is not an option", arguments.words.items[0]),
				    "The command goes in `run`.");
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		if (option_value(&arguments, refused[i]))
			return error_advise(error_new("%s has no place in a sweep", refused[i]),
					    "Remove it.");
	return sampling_parse(&arguments, &(struct settings){0});
}

struct error *sweep_file_read(struct plan *plan, const char *path)
{
	return plan_read(plan, path, check_record_options);
}

char *sweep_file_default_folder(const char *file, const char *suffix)
{
	const char *name = base_name(file), *extension = strrchr(name, '.');
	int length =
		(int)(extension && extension > name ? (size_t)(extension - name) : strlen(name));
	return xformat("crossprof-%.*s%s", length, name, suffix);
}

/** Open any closed standard stream, or the lock or a log would get its descriptor. */
static void fill_standard_streams(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

struct error *sweep_file_claim_folder(const char *folder, int *lock)
{
	AUTO_FREE char *collector = NULL;
	TRY(collector_find(&collector));
	fill_standard_streams();
	return folder_claim(folder, lock);
}

int sweep_file_print_results(const struct arguments *arguments, const struct plan *plan,
			     const char *folder)
{
	// The sweep's folder lists the baseline first, and -o names that folder, not an output
	// file.
	struct arguments rest = *arguments;
	AUTO_FREE struct given_option *given =
		xcalloc(rest.options.count + plan->joins.count + 1, sizeof *given);
	rest.options.items = given;
	rest.options.count = 0;
	ARRAY_EACH(option, &arguments->options)
		if (!is_one_of(option->name, strlen(option->name), "--baseline --output"))
			given[rest.options.count++] = *option;
	ARRAY_EACH(join, &plan->joins)
		given[rest.options.count++] = (struct given_option){"--join", *join};
	return output_sweep(&rest, folder);
}
