// Which processes of a run have counts of MPI's calls, and whether those are all that should.
// A total that lacked a rank would be wrong, so such a run has no counts at all, and a reason.
#pragma once

#include "finish/processes.h"
#include "raw/messages.h"

/** Zeroed, it is empty. */
struct message_census {
	ARRAY(struct census_launch {
		uint32_t ranks; // of its MPI_COMM_WORLD
		uint32_t counted_ranks;
		bool is_counted;
		bool is_partial; // --ranks chose some.
	})
	launches;
	struct map launch_by_name;
	struct map hosts; // from {launch, rank in MPI_COMM_WORLD} to a host
	ARRAY(struct uncounted {
		const struct process *process;
		bool is_lost;
		enum message_state state;
	})
	uncounted;
	ARRAY(const struct process *) counted;
	struct map counted_ranks; // from {launch, the rank that its launcher gave}
};

void message_census_fini(struct message_census *census);

/** Note @process, which left @messages, or NULL if its file is missing or damaged. */
void message_census_add(struct message_census *census, const struct process *process,
			const struct raw_messages *messages);

/** The number of @process's launch, once it has been added. */
uint32_t message_census_launch(const struct message_census *census, const struct process *process);

/** The host of @rank in @launch, or NONE if that is not known. */
uint32_t message_census_host(const struct message_census *census, uint32_t launch, uint32_t rank);

/**
 * If the run has no counts, add a warning to @profile and return its reason, which the caller
 * frees. The profile's functions tell whether MPI was linked statically. @bypassed is a call that
 * was seen to go past its wrapper, or NULL.
 */
char *message_census_judge(const struct message_census *census, const char *bypassed,
			   struct profile *profile);
