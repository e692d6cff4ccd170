// Sums by index, which are quick to list and to clear when few of the indexes are used.
#pragma once

#include "base/memory.h"

struct tally {
	uint64_t *sums;
	index_list touched; // the indices of the sums that are not 0
};

static inline struct tally tally_new(size_t indexes)
{
	return (struct tally){xcalloc(indexes, sizeof(uint64_t)), {0}};
}

static inline void tally_fini(struct tally *tally)
{
	free(tally->sums);
	free(tally->touched.items);
}

static inline void tally_add(struct tally *tally, uint32_t index, uint64_t amount)
{
	if (amount && !tally->sums[index])
		ARRAY_PUSH(&tally->touched, index);
	tally->sums[index] += amount;
}

static inline void tally_clear(struct tally *tally)
{
	ARRAY_EACH(index, &tally->touched)
		tally->sums[*index] = 0;
	tally->touched.count = 0;
}
