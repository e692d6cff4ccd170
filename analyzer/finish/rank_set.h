// Sets of ranks, held as ranges so that their cost does not grow with a launch's size.
#pragma once

#include "base/memory.h"

struct rank_range {
	uint32_t first;
	uint32_t last;
};

/** Rising, and with a gap between any two. */
typedef ARRAY(struct rank_range) rank_set;

/** Add @first to @last, which starts no lower than any range so far. */
void rank_set_add(rank_set *ranges, uint32_t first, uint32_t last);

/** Add the ranks below @size that the --ranks @list holds to the empty @ranges. */
void rank_set_parse(rank_set *ranges, const char *list, uint32_t size);

/** "rank 3", or "ranks 0-2, 7" and so on. */
char *rank_set_describe(const rank_set *ranges);

/** The same, for the sorted and distinct @ranks. */
char *ranks_describe(const index_list *ranks);
