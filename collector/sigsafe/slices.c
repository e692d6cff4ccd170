#include "sigsafe/slices.h"

void slices_start(struct slices *slices, uint64_t begin_ns, uint64_t now_ns, uint64_t cpu_ns)
{
	slices->count = slices->entry_count = 0;
	slices->cpu_ns = cpu_ns;
	slices->list[0] = (struct slice){.begin_ns = begin_ns, .end_ns = now_ns, .cpu_ns = cpu_ns};
}

static void extend(struct slices *slices, uint64_t end_ns, uint64_t cpu_ns)
{
	struct slice *open = &slices->list[slices->count];
	if (end_ns > open->end_ns)
		open->end_ns = end_ns;
	if (cpu_ns > slices->cpu_ns) {
		open->cpu_ns += cpu_ns - slices->cpu_ns;
		slices->cpu_ns = cpu_ns;
	}
}

void slices_advance(struct slices *slices, uint64_t now_ns, uint64_t cpu_ns, uint64_t age_ns)
{
	struct slice *open = &slices->list[slices->count];
	if (now_ns < open->end_ns)
		return;
	uint64_t length_ns = age_ns / RAW_SLICES_PER_AGE;
	if (length_ns < RAW_SHORTEST_SLICE_NS)
		length_ns = RAW_SHORTEST_SLICE_NS;
	uint64_t gap_ns = now_ns - open->end_ns;
	uint64_t ran_ns = cpu_ns > slices->cpu_ns ? cpu_ns - slices->cpu_ns : 0;
	bool slept = gap_ns > ran_ns + length_ns;
	if (slept || open->end_ns - open->begin_ns + gap_ns / 2 > length_ns) {
		uint64_t begin_ns = slept ? now_ns - ran_ns : open->end_ns;
		bool used = open->cpu_ns || open->first_entry < slices->entry_count;
		if (!used || slices->count < SLICES_CAPACITY) {
			slices->count += used;
			slices->list[slices->count] =
				(struct slice){.begin_ns = begin_ns,
					       .end_ns = begin_ns,
					       .first_entry = slices->entry_count};
		}
	}
	extend(slices, now_ns, cpu_ns);
}

void slices_settle(struct slices *slices, uint64_t now_ns, uint64_t cpu_ns)
{
	uint64_t ran_ns = cpu_ns > slices->cpu_ns ? cpu_ns - slices->cpu_ns : 0;
	uint64_t end_ns = slices->list[slices->count].end_ns + ran_ns;
	extend(slices, end_ns < now_ns ? end_ns : now_ns, cpu_ns);
}

bool slices_are_full(const struct slices *slices)
{
	return slices->count == SLICES_CAPACITY || slices->entry_count == SLICES_ENTRIES;
}

bool slices_add(struct slices *slices, uint32_t index, uint64_t weight_ns)
{
	uint32_t latest = slices->latest[index];
	if (latest >= slices->list[slices->count].first_entry && latest < slices->entry_count &&
	    slices->entries[latest].index == index) {
		slices->entries[latest].weight_ns += weight_ns;
	} else if (slices->entry_count < SLICES_ENTRIES) {
		slices->latest[index] = (uint16_t)slices->entry_count;
		slices->entries[slices->entry_count++] = (struct slice_entry){index, weight_ns};
	} else {
		return false;
	}
	return true;
}

void slices_clear(struct slices *slices)
{
	uint64_t end_ns = slices->list[slices->count].end_ns;
	slices->count = slices->entry_count = 0;
	slices->list[0] = (struct slice){.begin_ns = end_ns, .end_ns = end_ns};
}
