// Sharing out the time in which one process stood still, since none of its threads ran.
//
// If one thread of 64 reads for a second while the others wait for it, or have not yet started, the
// read has cost a second on all 64 CPUs. So the calls that waited for something outside the job get
// that time on all of the process's CPUs, and the waits for other threads get none of it. Only
// where no worker waits for the outside, as when a helper thread does the reading, do those get it.
#pragma once

#include "base/map.h"
#include "finish/paths.h"
#include "finish/width.h"

enum wait_target {
	WAIT_OUTSIDE,
	WAIT_IN_JOB,
	WAIT_TARGETS,
};

/** Zeroed, it is empty. */
struct standstill {
	struct width width; // The caller adds the process's workers.
	struct map by_node;
	ARRAY(struct standstill_wait {
		uint32_t node;
		enum wait_target target;
		double weight_ns;
	})
	waits;
	double total_ns[WAIT_TARGETS];
	double length_ns; // the most that one thread saw of it
};

/** Free the contents of @standstill, and leave it empty. */
void standstill_fini(struct standstill *standstill);

/** Note that a thread spent @weight_ns of the standstill in the call at @node. */
void standstill_add(struct standstill *standstill, uint32_t node, enum wait_target target,
		    double weight_ns);

/** Add each call's share to its node in @waits. */
void standstill_share(struct standstill *standstill, struct paths *waits);
