// What the JSON files of a sweep's folder hold. `sweep` writes them; `compare` reads them, and so
// does a sweep that resumes. Only reader.c and writer.c know the keys.
//
// A zeroed struct is empty. It owns its arrays. The reader keeps the strings in `strings`, while
// a caller of the writer may lend its own. A field that a file lacks is zero unless it says
// otherwise.
//
// To add a key, add a field here, read it in reader.c and write it in writer.c. Older files lack
// it, so its zero must mean what they meant. Raise STORED_SWEEP_VERSION if an older crossprof that
// ignored the key would give a wrong result, or keep a repeat that it should redo.
#pragma once

#include "base/interner.h"
#include "stored_sweep/layout.h"

// Each file states its version, since a resumed folder mixes files of several, and a variant's
// folder can be opened by itself. A file that states none is of version 1.
#define STORED_SWEEP_VERSION 2

// Only a repeat that ran in turns states this version, so that no older crossprof mixes it with
// others.
#define STORED_TURNS_VERSION 3

typedef ARRAY(const char *) stored_text_list;

struct stored_variable {
	const char *name;
	const char *value;
};

typedef ARRAY(struct stored_variable) stored_variable_list;

/** All that decides whether a build may be kept. */
struct build_definition {
	const char *folder; // The commands ran here. It is relative to the sweep's folder.
	const char *setup;  // NULL if there is no such command
	const char *build;  // NULL if there is no such command
	stored_variable_list variables;
};

/** All that decides whether a repeat may be kept. */
struct repeat_definition {
	const char *build_id;
	const char *run;
	stored_text_list record_options;
	bool takes_turns;
	stored_variable_list variables;
};

/** .build-logs/NAME.json */
struct stored_build {
	const char *id; // It is new each time that the build is made. NULL if the file is unusable.
	struct build_definition definition;
	struct interner strings;
};

/** What became of a repeat that ran in turns. */
struct stored_turns {
	uint32_t count;
	double blocked_s; // It stood stopped this long while blocked, and may have gained as much.
};

/** VARIANT/N/repeat.json */
struct stored_repeat {
	bool exists;
	struct repeat_definition definition; // Its build_id is NULL if any part of it is damaged.
	double elapsed_s;
	const char
		*failure; // In a folder failed-N, this says how the run failed. NULL if it did not.
	bool times_whole_command; // Its wall time is not only that of the sampled programs.
	const char *recipe; // The variables and commands of its build; NULL if nothing was built.
	bool runs_from_build_dir;
	struct stored_turns turns;
	const char *code_key; // It is equal for the same machine code and the same run; or NULL.
	uint64_t round;       // The runs of one round share this number; 0 if it is not known.

	// These describe the interim test that the repeat was run for.
	uint32_t test_rounds;
	double error_share; // The test's share of the error rate is above 0 and below 1.
	double error_spent; // This includes the shares of the earlier tests.

	const char *passed[POST_RUNS]; // The text of each command that ran and succeeded, or NULL.
	double metric;
	struct interner strings;
};

struct stored_metric {
	const char *repeat; // the name of the repeat's folder
	double value;
};

/** VARIANT/variant.json */
struct stored_variant {
	bool exists;
	const char *wrong_answer; // How its answer is wrong, or NULL.
	const char *problem;      // its values of the variables of `check-per`, or NULL
	bool has_metric;          // The sweep asked for a metric, even if no run gave one.
	bool less_metric_is_better;
	ARRAY(struct stored_metric) metrics;
	struct interner strings;
};

/** A variant that has no repeat. */
struct stored_failure {
	const char *name;
	const char *reason;
};

/** What became of a candidate or a tweak of `tune`. */
enum tuning_outcome {
	TUNING_KEPT,
	TUNING_DROPPED,
	TUNING_SAME_CODE,
	TUNING_WRONG_ANSWER,
	TUNING_FAILED,
	TUNING_OUTCOMES,
};

extern const char *const tuning_outcome_names[TUNING_OUTCOMES];

/** One thing that a search changed, such as a flag. */
struct stored_tweak {
	const char *words;
	const char *why;
	const char *remedy; // the flags and variables of the remedy that advised it, or NULL
	enum tuning_outcome outcome;
	double pct; // the estimate of its own effect, or NAN
};

/** A build and its variables that a search tried. */
struct stored_candidate {
	const char *name;
	const char *flags;
	stored_variable_list env;
	const char *why;
	enum tuning_outcome outcome;
	const char *fault; // how it failed or was wrong, or NULL
	double pct;        // the estimate of its change from the baseline, or NAN
	uint32_t runs;
};

/** The account of a search. The sweep's variants are its baseline and its finalist. */
struct stored_tuning {
	const char *best; // the baseline or the finalist; NULL if the sweep was no search
	const char *baseline;
	const char *finalist;     // NULL if no candidate seemed faster
	const char *finalist_was; // its name as a candidate

	// These tell how to get the best.
	const char *start;    // the variant of the sweep file that it is based on
	const char *compiler; // NULL if nothing was compiled
	const char *flags;
	stored_variable_list file_flags;      // The name of each is a file's.
	stored_variable_list build_variables; // These two differ from the baseline's.
	stored_variable_list env;

	uint32_t builds;
	uint32_t runs;
	double elapsed_s;
	ARRAY(struct stored_tweak) tweaks;
	ARRAY(struct stored_candidate) candidates;
	stored_text_list notes; // sentences
};

/** .spent.json: what a search needs to know of the commands that it resumes. */
struct stored_spending {
	double elapsed_s;
	double build_s; // the usual length of one build
	double run_s;   // that of the baseline's run
	uint32_t runs;
};

/** sweep.json */
struct stored_sweep {
	bool exists;
	stored_text_list variants; // These have repeats. The baseline is the first.
	ARRAY(struct stored_failure) failures;
	double precision_pct;   // NAN if the file lacks it
	stored_text_list joins; // NAME=REGEX
	struct stored_tuning tuning;
	struct interner strings;
};

void build_definition_fini(struct build_definition *definition);
void repeat_definition_fini(struct repeat_definition *definition);
void stored_build_fini(struct stored_build *build);
void stored_repeat_fini(struct stored_repeat *repeat);
void stored_variant_fini(struct stored_variant *variant);
void stored_tuning_fini(struct stored_tuning *tuning);
void stored_sweep_fini(struct stored_sweep *sweep);

// The order of the variables does not matter to these comparisons.
bool build_definitions_equal(const struct build_definition *a, const struct build_definition *b);
bool repeat_definitions_equal(const struct repeat_definition *a, const struct repeat_definition *b);

/** The metric of the repeat whose folder is called @repeat, or NAN. */
double stored_variant_metric(const struct stored_variant *variant, const char *repeat);
