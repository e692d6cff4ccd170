#pragma once

#include "cli/options.h"
#include "job/variants.h"

extern const struct command record_command, count_command, finish_command, report_command,
	compare_command, annotate_command, init_command, sweep_command, tune_command,
	export_command, doctor_command;

#define REMARKS_OPTION                                                                             \
	{                                                                                          \
		"--remarks", NULL, "DIR",                                                          \
			"also look there for the compilers' optimisation\nrecords; may be "        \
			"repeated"                                                                 \
	}

#define SOURCES_OPTION                                                                             \
	{                                                                                          \
		"--sources", NULL, "DIR", "also look there for source files; may be\nrepeated"     \
	}

/** Add the folders that --remarks and --sources name, as absolute paths. */
struct error *search_folders_parse(const struct arguments *arguments, string_list *remarks,
				   string_list *sources);

// What crossprof-mpi shares with `finish`.
struct worker_pool;
extern const struct option_spec finish_option_specs[];
int finish_with(const struct arguments *arguments, const struct worker_pool *pool);
