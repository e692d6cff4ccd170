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

/** Make room for so many calls of tally_add_reserved(). */
static inline void tally_reserve(struct tally *tally, uint32_t additions)
{
	uint32_t count = tally->touched.count;
	ARRAY_EXTEND(&tally->touched, (size_t)count + additions);
	tally->touched.count = count;
}

/** This has no branch, since whether a sum is new cannot be predicted. */
static inline void tally_add_reserved(struct tally *tally, uint32_t index, uint64_t amount)
{
	tally->touched.items[tally->touched.count] = index;
	tally->touched.count += (amount != 0) & (tally->sums[index] == 0);
	tally->sums[index] += amount;
}

static inline void tally_add(struct tally *tally, uint32_t index, uint64_t amount)
{
	tally_reserve(tally, 1);
	tally_add_reserved(tally, index, amount);
}

static inline void tally_clear(struct tally *tally)
{
	ARRAY_EACH(index, &tally->touched)
		tally->sums[*index] = 0;
	tally->touched.count = 0;
}
