// The things being compared. A variant is one run, several repeats of one build, or a column of an
// imported table, which stands in for a run.
#pragma once

#include "base/error.h"
#include "compare/cell.h"
#include "compare/stats/rounds.h"
#include "profile/profile.h"

struct imported_values {
	double values[FIXED_COLUMNS];
};

struct run {
	struct profile profile;
	char *path;    // the path of profile.db, or of the table
	double metric; // the program's own figure of merit, or NAN
	bool imported;
	uint32_t number;    // its folder's name if that is a number, else its place from 1
	uint64_t round;     // see struct run_stamp
	double error_share; // the share of the interim test that it was run for, or else 1
	bool took_turns;
	double blocked_s; // see struct stored_turns
	// An imported run has the table's lines. Its profile has a function and a frame for each.
	ARRAY(struct imported_values) lines;
	// If the list is cut, the profile's times are those of these steps; see stretch.h.
	uint32_t first_step;
	uint32_t end_step;
	uint64_t *skipped_ns; // by frame, its time before those steps
};

struct variant {
	char *name;
	uint32_t first_run;
	uint32_t runs;
	char *wrong_answer;    // how its answer differs from the baseline's, or NULL
	warning_list warnings; // Its runs have warnings of their own.
	double precision_pct;  // A smaller change is of no interest.

	// The rest comes from a sweep.
	uint32_t sweep;      // the same for the variants of one sweep; 0 for none
	uint32_t same_build; // shared by variants with one machine code and one run; else 0
	bool has_metric;     // The sweep asked for a metric, even if no run gave one.
	bool more_metric_is_better;
	bool runs_from_build_dir;
	bool shares_file;       // Its program and another build's overwrote each other.
	string_list variables;  // NAME=VALUE
	char *recipe;           // what its build was made by; NULL if nothing was built
	char *code_key;         // see struct stored_repeat; NULL unless all its repeats agree
	index_list failed_runs; // the numbers of the runs that failed
	char *problem;          // its values of the variables of `check-per`, or NULL
};

/** A variant of a sweep that has no usable run. */
struct failed_variant {
	char *name;
	char *reason;
};

typedef struct {
	// Comparing knows nothing of raw files, so whoever makes the list supplies these.
	bool (*has_raw)(const char *folder);
	struct error *(*finish_if_needed)(const char *folder, char **profile);

	struct variant *items;
	uint32_t count;
	uint32_t capacity;
	ARRAY(struct run) runs; // The runs of each variant lie together.
	ARRAY(struct failed_variant) failed;
	uint32_t sweeps;
	struct stretch {
		bool is_cut;
		bool clips; // The stretch ends before some run does.
		uint64_t from_ns;
		uint64_t to_ns;
	} stretch;
	string_list joins;                // NAME=REGEX, from the sweeps
	struct stored_sweep *tuned_sweep; // The list begins with this result of `tune`; or NULL.
} variant_list;

void variant_list_fini(variant_list *variants);

/** Whether @variant gave a wrong answer or failed in some run, and so cannot win. */
static inline bool variant_is_faulty(const struct variant *variant)
{
	return variant->wrong_answer || variant->failed_runs.count;
}

/** Whether the two are sound, and have the same machine code and the same run. */
static inline bool variants_are_twins(const struct variant *one, const struct variant *other)
{
	return one->same_build && one->same_build == other->same_build && !variant_is_faulty(one) &&
	       !variant_is_faulty(other);
}

/** The first variant that is not faulty, else the first. */
uint32_t variants_default_baseline(const variant_list *variants);

/** The run that stands for all those of @variant, in what repeats have in common. */
static inline const struct run *variant_run(const variant_list *variants, uint32_t variant)
{
	return &variants->runs.items[variants->items[variant].first_run];
}

/** The run of @variant whose counts serve it, or NULL. */
const struct run *variant_counted_run(const variant_list *variants, uint32_t variant);

/** Whether every run of @variant has call paths. */
bool variant_has_paths(const variant_list *variants, uint32_t variant);

#define EACH_RUN(run, variants, variant)                                                           \
	for (uint32_t run = (variants)->items[variant].first_run;                                  \
	     run < (variants)->items[variant].first_run + (variants)->items[variant].runs; run++)

// The readers of each kind of variant use the functions below.

/** Add a variant that has no run yet. A name that is taken gets a number. */
struct variant *variant_begin(variant_list *variants, const char *name);

/** Take back the last variant, which has no run. */
void variant_drop(variant_list *variants);

/** Add a run with an empty profile to the last variant. */
struct run *variant_add_run(variant_list *variants, const char *path);
void variant_drop_run(variant_list *variants);
