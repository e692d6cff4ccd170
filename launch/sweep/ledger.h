// Which of a plan's builds and repeats its folder already has.
//
// A build counts if its commands and variables are the plan's. Each gets a new identity when it is
// made, and a repeat counts only if it ran on that very build, with the plan's commands, variables
// and options.
#pragma once

#include "sweep/plan.h"

/** The commands that follow a run. */
enum reading {
	READING_CHECK,
	READING_METRIC,
	READINGS,
};

extern const char *const reading_names[READINGS];

struct repeat {
	bool is_done;
	double elapsed_s;
	bool is_read[READINGS];    // by the plan's command, with success
	bool has_failed[READINGS]; // the same, without
	double metric;
};

struct repeats {
	ARRAY(struct repeat) list; // repeat N is at N - 1; at least as many as are planned
};

struct ledger {
	const struct plan *plan;
	const char *folder; // as typed
	char *root;         // absolute
	char *source;       // the way from there to the plan's folder
	char **build_ids;   // NULL for a build still to be made
	struct repeats *variants;
};

/** Changes nothing on disk. With @rebuild, nothing there counts. */
struct error *ledger_init(struct ledger *ledger, const struct plan *plan, const char *folder,
			  bool rebuild);
void ledger_fini(struct ledger *ledger);

/** Move aside all that does not count, and say how many repeats that was. */
struct error *ledger_tidy(const struct ledger *ledger, uint32_t *outdated);

struct error *ledger_note_build(struct ledger *ledger, uint32_t build);

/** Write what is known of a repeat into the folder @path. */
struct error *ledger_note_repeat(const struct ledger *ledger, uint32_t variant,
				 const struct repeat *repeat, const char *path);

/** How many of the planned repeats are still to be run. */
uint32_t ledger_missing(const struct ledger *ledger, uint32_t variant);

/** NULL if the plan has none. */
const char *reading_command(const struct plan *plan, enum reading reading);
