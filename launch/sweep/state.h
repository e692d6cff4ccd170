// Which of a plan's builds and repeats its folder already has.
//
// A build is kept if its commands and variables are the plan's. Each build gets a new id when it is
// made. A repeat is kept only if it ran on the build with that id, and with the plan's commands,
// variables and options.
#pragma once

#include "compare/stats/rounds.h"
#include "stored_sweep/contents.h"
#include "sweep/interim_tests.h"

/** When a run took place, by the calendar clock that dates its files. */
struct run_period {
	uint64_t start_ns;
	uint64_t end_ns;
};

struct repeat {
	bool is_done;
	struct run_stamp stamp;
	struct interim_test interim_test; // It was run for this test; zeroed for the baseline.
	double elapsed_s;
	struct stored_turns turns;
	struct run_period period;
	bool times_whole_command;   // see struct stored_repeat
	const char *failure;        // It is set only to save an attempt that failed.
	bool has_passed[POST_RUNS]; // The plan's command has run, and succeeded.
	bool has_failed[POST_RUNS]; // The plan's command has run, and failed.
	double metric;
};

struct variant_state {
	ARRAY(struct repeat) repeats; // Repeat N is at index N - 1.
	bool has_wrong_answer;
	bool has_failed_run;

	// The fields below are not stored, so a sweep that resumes starts them afresh.
	uint32_t attempts; // recorded runs, whether they failed or not
	char *failure;     // why its last failed build or run failed, or NULL
	bool is_given_up;
	bool has_new_inputs; // Its failures date from before a change, and are yet to be set aside.
	struct interim_test next_interim_test; // zeroed until an interim test has left it undecided
};

struct sweep_state {
	const struct plan *plan;
	const char *folder;        // the sweep's folder, as the user typed it
	char *root;                // the same folder, as an absolute path
	char *source;              // the plan's folder, relative to the root
	char **build_ids;          // The id of a build that is still to be made is NULL.
	string_list *environments; // one for each build; see inputs_environment()
	struct variant_state *variants;
	bool has_begun_rounds;
	ARRAY(struct run_period) run_periods; // of the kept repeats, and of every run since
	bool times_programs_only; // The kept repeats were timed in that way, so new ones must be.
};

/** Read @folder without changing it. With @rebuild, none of its builds and repeats is kept. */
struct error *state_init(struct sweep_state *state, const struct plan *plan, const char *folder,
			 bool rebuild);
void state_fini(struct sweep_state *state);

// These return an absolute path, for the caller to free.
char *state_build_dir(const struct sweep_state *state, uint32_t build);
char *state_build_notes(const struct sweep_state *state, uint32_t build);
char *state_variant_folder(const struct sweep_state *state, uint32_t variant);
char *state_repeat_folder(const struct sweep_state *state, uint32_t variant, uint32_t number);

/** Give a finished build its id, and write that and its definition to the folder. */
struct error *state_save_build(struct sweep_state *state, uint32_t build);

/** The same, but with the @id of an equal build, whose repeats stay valid. */
struct error *state_save_build_as(struct sweep_state *state, uint32_t build, const char *id);

/** Write what is known of a repeat into the folder @path. */
struct error *state_save_repeat(const struct sweep_state *state, uint32_t variant,
				const struct repeat *repeat, const char *path);

/** Whether @stored ran on the present build of @variant, and as the plan would run it. */
bool state_is_current(const struct sweep_state *state, uint32_t variant,
		      const struct stored_repeat *stored);

bool state_has_runs(const struct variant_state *variant);

/** Whether the plan wants counts, and @variant has runs but none with counts. */
bool state_needs_count(const struct sweep_state *state, uint32_t variant);

/** The plan's `check` or `metric` command, or NULL if it has none. */
const char *post_run_command(const struct plan *plan, enum post_run post_run);
