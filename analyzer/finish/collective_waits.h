// How much of a synchronising collective is waiting for the last rank, without any communication.
//
// The rank that arrives last waits for nobody, so the shortest duration among the ranks of one call
// is what the call itself takes. All ranks keep the durations of the same calls (see
// message_format.h), which gives the mean of that for each series. Whatever else a site's calls of
// the series took is waiting. No two hosts' clocks are compared.
#pragma once

#include "raw/messages.h"

/** Zeroed, it is empty. */
struct collective_waits {
	ARRAY(struct merged_series {
		uint32_t ranks;
		uint32_t
			seen; // It differs from `ranks` if some are missing, or two groups collide.
		uint32_t blocks; // that every rank has
		uint64_t *least_ns;
	})
	series;
	struct map by_key;
};

void collective_waits_fini(struct collective_waits *waits);

/** Add the series of one rank of @launch. */
void collective_waits_add(struct collective_waits *waits, uint32_t launch,
			  const struct raw_messages *messages);

/** Once all ranks are added, the mean time that a call of @series takes without waiting; or NAN. */
double collective_waits_own_ns(const struct collective_waits *waits, uint32_t launch,
			       const struct raw_series *series);
