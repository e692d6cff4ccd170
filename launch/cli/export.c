#include "render/export/export.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"

#include <stdio.h>
#include <unistd.h>

enum {
	FORMAT_UNKNOWN = -1,
	FORMAT_PPROF,
	FORMAT_FOLDED,
};

static const char *const format_names[] = {"pprof", "folded"};

static struct error *parse_format(const struct arguments *arguments, const char *file, int *format)
{
	*format = !file                                                    ? FORMAT_UNKNOWN
		  : ends_with(file, ".pb.gz") || ends_with(file, ".pprof") ? FORMAT_PPROF
		  : ends_with(file, ".folded")                             ? FORMAT_FOLDED
									   : FORMAT_UNKNOWN;
	TRY(option_choice(arguments, "--format", format_names, COUNT_OF(format_names), format));
	if (*format == FORMAT_UNKNOWN)
		return error_advise(error_new("a format is needed"),
				    "Add --format pprof or --format folded.");
	if (*format == FORMAT_PPROF && !file && isatty(STDOUT_FILENO))
		return error_advise(
			error_new("pprof's format is binary, and the output is a terminal"),
			"Add -o profile.pb.gz.");
	return NULL;
}

static struct error *export(const char *argument, exporter *write, const char *file)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, argument));
	if (variants.runs.items[0].imported)
		return error_advise(
			error_new("%s is a table, which has no samples to export", argument),
			"Give a run's folder or its profile.db.");
	if (variants.runs.count > 1)
		return error_advise(error_new("%s holds %u runs", argument, variants.runs.count),
				    "Export one of them, such as %s.", variants.runs.items[0].path);
	TRY(output_check_file(file, &variants));

	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));
	AUTO_BUFFER struct buffer out = {0};
	TRY(write(&table, &out));
	TRY(output_write(file, &out));
	if (!table_summary(&table, 0)->path_ns)
		warn("the run has no call paths, so each function stands alone.",
		     "Record it with a "
		     "--path-rate above 0.");
	ARRAY_EACH(warning, &table.warnings)
		warn(warning->cause, warning->remedy);
	return NULL;
}

static int run(const struct arguments *arguments)
{
	const char *file = option_value(arguments, "--output");
	file = compare_optional(file, "-") == 0 ? NULL : file;
	if (arguments->words.count != 1)
		return usage_error(arguments, error_new("`export` takes one run"));
	int format;
	struct error *error = parse_format(arguments, file, &format);
	if (error)
		return usage_error(arguments, error);
	exporter *write = format == FORMAT_PPROF ? export_pprof : export_folded;
	return report_error(export(arguments->words.items[0], write, file), STATUS_FAILED);
}

static const struct option_spec options[] = {
	{"--format", NULL, "FORMAT",
	 "pprof, for `go tool pprof`; or folded, for\nflamegraph.pl and speedscope"},
	{"--output", "-o", "FILE",
	 "write to FILE, in the format of its extension\n(.pb.gz .pprof .folded)"},
	{0},
};

const struct command export_command = {
	.name = "crossprof export",
	.summary = "write a run for pprof or a flame-graph tool",
	.example = "crossprof export gcc --format pprof -o gcc.pb.gz\n"
		   "crossprof export gcc --format folded | flamegraph.pl > gcc.svg",
	.usage = "RUN --format FORMAT [-o FILE]",
	.details = "Write the call paths of RUN, a run's folder or its profile.db, in another\n"
		   "tool's format.",
	.options = {options},
	.run = run,
};
