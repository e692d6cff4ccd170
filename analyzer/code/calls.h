// The calls that have time below them, and those that hot loops hold.
#pragma once

#include "code/hot_nest.h"
#include "code/remarks/opt_record.h"

struct calls {
	const struct resolver *resolver;
	ARRAY(struct call_row) all;
	struct map by_place; // from a module and the last byte of a call
	struct map lines;    // keyed by the lines of the calls that have time

	// The addresses whose callees have much time of their own. A loop around such a call may
	// get no sample, so its function must be read whatever its time.
	index_list of_hot_code;
};

/** Start with the calls in the @count @nodes of the run's call tree. */
void calls_init(struct calls *calls, const struct resolver *resolver, const struct path_row *nodes,
		uint32_t count);
void calls_fini(struct calls *calls);

/** Add what @hot's instructions show, and write those of its @remarks that are about its calls. */
void calls_add_code(struct calls *calls, const struct hot_nest *hot, struct sources *sources,
		    const remark_list *remarks);

void calls_write(const struct calls *calls, struct profile_writer *writer);

/** The name of the function that @instruction calls or jumps to, or NULL. */
const char *calls_target_name(const struct hot_nest *hot, const struct instruction *instruction);
