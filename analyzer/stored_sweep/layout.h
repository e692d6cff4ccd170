// The names in a sweep's folder. docs/sweep.md and docs/formats.md describe what they hold.
//
//	sweep.json		the variants that have repeats, and why the others have none
//	VARIANT/variant.json	its metrics, and whether its answer is wrong
//	VARIANT/N/		a repeat: a run, its logs, and repeat.json, which says what was run
//	VARIANT/failed-N/	the logs of the last attempt that did not become repeat N
//	VARIANT/.count/		the logs of its counting run
//	VARIANT/.outdated/	repeats of earlier definitions and builds
//	VARIANT/.running-*/	the attempt that is running
//	.build/NAME/		$BUILD_DIR
//	.build-logs/NAME.log	with NAME.json, which says what was built, and NAME.sources
//	try_NAME/		a candidate of `tune`, which is a variant that sweep.json does not
// list 	best.yaml		the result of `tune`, as a sweep file
//	.spent.json		what `tune` has spent so far
//	.sweep-lock		the lock, which also marks the folder as a sweep's
//
// Things take their final names by rename, so a sweep may be killed at any moment. Each function
// that returns a path allocates it, for the caller to free.
#pragma once

#include "base/memory.h"

// These names are at the top of the folder.
#define STORED_SWEEP_FILE "sweep.json"
#define STORED_LOCK ".sweep-lock"
#define STORED_BUILDS ".build"
#define STORED_BUILD_LOGS ".build-logs"
#define STORED_PAGE "report.html"
#define STORED_BEST_FILE "best.yaml"
#define STORED_SPENDING_FILE ".spent.json"
#define STORED_CANDIDATE_PREFIX "try_"

// These names are in a variant's folder.
#define STORED_VARIANT_FILE "variant.json"
#define STORED_COUNTING_RUN ".count"
#define STORED_OUTDATED ".outdated"

// These names are in the folder of a repeat, an attempt or a counting run.
#define STORED_REPEAT_FILE "repeat.json"
#define STORED_INPUTS ".inputs"
#define STORED_STDOUT "stdout.log"
#define STORED_STDERR "stderr.log"
#define STORED_RECORD_LOG "record.log"
#define STORED_TURN_CLOCK ".turn-clock" // It lasts only while the run does.
#define STORED_STAGED_RUN "run"         // `record` wants a folder to itself.

// This folder in $BUILD_DIR has copies of optimisation records that the build wrote elsewhere.
#define STORED_OPT_RECORDS "crossprof-records"

/** The commands that read a repeat's output after its run. */
enum post_run {
	POST_RUN_CHECK,
	POST_RUN_METRIC,
	POST_RUNS,
};

/** A command has one name in the sweep file, in repeat.json and in the names of its logs. */
extern const char *const post_run_names[POST_RUNS];

/** The path of @name in @folder, which may end with a slash. */
char *stored_path(const char *folder, const char *name);

char *stored_build_dir(const char *root, const char *build);
char *stored_build_log(const char *root, const char *build);
char *stored_build_file(const char *root, const char *build);
char *stored_build_training(const char *root, const char *build); // the counts that guide it
char *stored_build_notes(const char *root, const char *build);

char *stored_variant_folder(const char *root, const char *variant);
char *stored_repeat_folder(const char *root, const char *variant, uint32_t number);

/** The number of the repeat whose folder is called @name, or 0 if no repeat has such a name. */
uint32_t stored_repeat_number(const char *name);

/**
 * A folder for an attempt at repeat @number, or at a warm-up if that is 0. Each call gives another
 * name, in case the ranks of a killed job live on and write to theirs.
 */
char *stored_new_attempt_folder(const char *root, const char *variant, uint32_t number);

/** Where the folder @attempt goes if it does not become a repeat; NULL if it is no attempt's. */
char *stored_failed_folder(const char *attempt);

/** The repeat that the folder called @name was an attempt at: 0 for a warm-up, NONE for none. */
uint32_t stored_failed_number(const char *name);

/** What @post_run printed on stdout, and on stderr, for the run in @folder. */
char *stored_post_run_output(const char *folder, enum post_run post_run);
char *stored_post_run_log(const char *folder, enum post_run post_run);

/** Whether the sweep's folder needs @name itself, or would look like a run or a variant with it. */
bool stored_name_is_reserved(const char *name);
