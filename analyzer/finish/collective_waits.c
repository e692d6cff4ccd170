#include "finish/collective_waits.h"

#include <math.h>

void collective_waits_fini(struct collective_waits *waits)
{
	ARRAY_EACH(series, &waits->series)
		free(series->least_ns);
	free(waits->series.items);
	map_fini(&waits->by_key);
}

static uint64_t key_of(uint32_t launch, const struct raw_series *series)
{
	return series->key ^ launch * 0x9e3779b97f4a7c15ull;
}

void collective_waits_add(struct collective_waits *waits, uint32_t launch,
			  const struct raw_messages *messages)
{
	ARRAY_EACH(own, &messages->series) {
		uint32_t *index = map_at(&waits->by_key, key_of(launch, own));
		if (*index == NONE)
			*index = ARRAY_PUSH(
				&waits->series,
				(struct merged_series){
					.ranks = own->ranks,
					.blocks = own->blocks,
					.least_ns = xcalloc(own->blocks, sizeof(uint64_t))});
		struct merged_series *series = &waits->series.items[*index];
		series->blocks = own->blocks < series->blocks ? own->blocks : series->blocks;
		for (uint32_t block = 0; block < series->blocks; block++) {
			uint64_t ns = messages->durations_ns.items[own->first_duration + block];
			if (!series->seen || ns < series->least_ns[block])
				series->least_ns[block] = ns;
		}
		series->seen++;
	}
}

double collective_waits_own_ns(const struct collective_waits *waits, uint32_t launch,
			       const struct raw_series *own)
{
	uint32_t index = map_get(&waits->by_key, key_of(launch, own));
	const struct merged_series *series = index == NONE ? NULL : &waits->series.items[index];
	if (!series || series->seen != series->ranks || !series->blocks)
		return NAN;
	double sum_ns = 0, calls = 0;
	for (uint32_t block = 0; block < series->blocks; block++) {
		double length = (double)message_block_length(block);
		sum_ns += length * (double)series->least_ns[block];
		calls += length;
	}
	return sum_ns / calls;
}
