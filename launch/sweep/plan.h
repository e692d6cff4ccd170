// What a sweep file asks for, checked and with its matrices multiplied out.
// The document owns the strings. plan_reader.h makes a plan from a file.
#pragma once

#include "sweep/answer.h"
#include "sweep/scripts.h"

#define PLAN_MAX_REPEATS 1000

/** The variables that the sweep itself sets. */
#define PLAN_OWN_VARIABLES "BUILD_DIR RUN_DIR RUN_STDOUT RUN_STDERR SWEEP_VARIANT SWEEP_REPEAT"

struct variable {
	const char *name;
	const char *value;
	const char *label; // Only a value from a matrix has a label.
};

typedef ARRAY(struct variable) variable_list;

struct plan_build {
	const char *name;
	struct scripts scripts;
	variable_list variables;
};

struct plan_variant {
	const char *name;
	uint32_t build;
	variable_list variables;  // The build's variables come before the run-matrix's.
	const char *problem;      // Variants whose answers must agree have the same pointer.
	const char *problem_name; // such as SIZE=large; NULL without `check-per`
};

struct plan {
	struct document document;
	const char *folder; // Commands run in this folder. The path is absolute.
	struct scripts scripts;
	const char *check;
	struct tolerance tolerance;
	const char *metric;
	const char *metric_is_better;
	uint32_t repeats;
	uint32_t max_repeats;
	double precision_pct;
	uint32_t warm_ups;
	bool counts;
	bool takes_turns;
	double turn_s;       // 0 to choose it from the length of the runs
	double time_limit_s; // 0 for none
	double build_time_limit_s;
	string_list record_options;
	ARRAY(const char *) joins; // NAME=REGEX
	ARRAY(struct plan_build) builds;
	ARRAY(struct plan_variant) variants; // The baseline is the first.
};

void plan_fini(struct plan *plan);

/** Put the variant called @name first. */
struct error *plan_choose_baseline(struct plan *plan, const char *name);

/** The value of a key at the top of the file; NULL if it is absent or blank. */
const struct node *plan_setting(const struct plan *plan, const char *key);
