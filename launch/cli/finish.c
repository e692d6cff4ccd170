#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/summary.h"

static struct error *add_folders(const struct arguments *arguments, const char *option,
				 const char *contents, string_list *folders)
{
	ARRAY_EACH(given, &arguments->options) {
		if (compare_optional(given->name, option) != 0)
			continue;
		char *path = path_is_folder(given->value) ? path_absolute(given->value) : NULL;
		if (!path)
			return error_advise(
				error_new("%s %s is not a folder", option, given->value),
				"Name the one that holds the %s files.", contents);
		ARRAY_PUSH(folders, path);
	}
	return NULL;
}

struct error *search_folders_parse(const struct arguments *arguments, string_list *remarks,
				   string_list *sources)
{
	TRY(add_folders(arguments, "--remarks", "*.opt.yaml or *.opt-record.json.gz", remarks));
	return add_folders(arguments, "--sources", "source", sources);
}

int finish_with(const struct arguments *arguments, const struct worker_pool *pool)
{
	if (arguments->words.count != 1)
		return usage_error(arguments, error_new("`finish` takes one run"));
	const char *folder = arguments->words.items[0];
	AUTO(string_list_fini) string_list remarks = {0};
	AUTO(string_list_fini) string_list sources = {0};
	struct error *error = search_folders_parse(arguments, &remarks, &sources);
	if (error)
		return usage_error(arguments, error);
	struct finish_options options = {.merge = option_value(arguments, "--merge"),
					 .keep_raw = option_value(arguments, "--keep-raw"),
					 .pool = pool,
					 .remark_folders = remarks,
					 .source_folders = sources};
	enum finish_outcome outcome;
	error = finish_run(folder, &options, &outcome);
	if (!error && outcome == FINISH_ALREADY && (remarks.count || sources.count))
		warn(remarks.count ? "--remarks has no effect on a run whose raw files are gone."
				   : "--sources has no effect on a run whose raw files are gone.",
		     "Give it to `record`, or record with --keep-raw.");
	if (!error)
		error = summary_print(folder,
				      outcome == FINISH_ALREADY ? "already finished" : "finished",
				      outcome);
	return report_error(error, STATUS_FAILED);
}

static int run(const struct arguments *arguments)
{
	return finish_with(arguments, NULL);
}

const struct option_spec finish_option_specs[] = {
	{"--merge", NULL, NULL, "treat separate jobs in the folder as one"},
	{"--keep-raw", NULL, NULL, "keep the raw files"},
	REMARKS_OPTION,
	SOURCES_OPTION,
	{0},
};

const struct command finish_command = {
	.name = "crossprof finish",
	.summary = "turn a run's raw files into profile.db",
	.example = "crossprof finish gcc",
	.usage = "RUN [OPTION]...",
	.details = "Name the samples in RUN and write RUN/profile.db, which needs neither the\n"
		   "binaries nor this machine. `record` does this itself; use it after\n"
		   "crossprof-exec, or when a job was killed. It uses every core, or\n"
		   "$OMP_NUM_THREADS; crossprof-mpi does the same on many hosts.",
	.options = {finish_option_specs},
	.run = run,
};
