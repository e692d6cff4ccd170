// How threads were bound, and whether busy ones had to share.

#include "base/text.h"
#include "measures/run_metrics.h"

// A lane is busy if it has this share of the busiest one's CPU time.
#define BUSY_SHARE 0.2

static uint32_t cpus_in(const struct buffer *mask)
{
	uint32_t count = 0;
	for (size_t i = 0; i < mask->length; i++)
		count += (uint32_t)__builtin_popcount((uint8_t)mask->bytes[i]);
	return count;
}

static bool is_within(const struct buffer *inner, const struct buffer *outer)
{
	for (size_t i = 0; i < inner->length; i++)
		if (inner->bytes[i] & ~(i < outer->length ? outer->bytes[i] : 0))
			return false;
	return true;
}

/** The kernel numbers a core's CPUs either next to each other or a whole set of cores apart. */
static uint32_t core_of(const char *siblings, uint32_t cpu)
{
	// The first core's list is "0-1", "0,64" or "0".
	unsigned long second =
		starts_with_any(siblings, "0- 0,") ? strtoul(siblings + 2, NULL, 10) : 0;
	if (!second || second >= PROFILE_MAX_CPUS)
		return cpu;
	return (uint32_t)(siblings[1] == '-' ? cpu / (second + 1) : cpu % second);
}

/** The busy lanes of one host that have one mask. */
struct affinity_group {
	uint32_t host;
	uint32_t affinity;
	uint32_t lanes;
};

typedef ARRAY(struct affinity_group) affinity_group_list;

struct oversubscription {
	uint32_t lanes;
	uint32_t places;
	uint32_t host;
	bool of_cores; // The places are cores, and not CPUs.
};

/** Sharing a CPU is worse than any sharing of cores. */
static void keep_worse(struct oversubscription *worst, struct oversubscription other)
{
	bool worse = !worst->lanes || (other.of_cores == worst->of_cores
					       ? (uint64_t)other.lanes * worst->places >
							 (uint64_t)worst->lanes * other.places
					       : worst->of_cores);
	if (other.places && other.lanes > other.places && worse)
		*worst = other;
}

static void check_host(const struct thread_list *thread_list, const struct affinity_group *first,
		       const struct affinity_group *end, struct oversubscription *worst)
{
	const char *siblings = thread_list->hosts.items[first->host].siblings;
	uint8_t cores[PROFILE_MAX_CPUS / 8] = {0}, cpus[PROFILE_MAX_CPUS / 8] = {0};
	uint32_t all = 0;
	for (const struct affinity_group *group = first; group < end; group++) {
		const struct buffer *mask = &thread_list->affinities.items[group->affinity];
		struct oversubscription own = {.lanes = group->lanes,
					       .places = cpus_in(mask),
					       .host = first->host,
					       .of_cores = false};
		for (const struct affinity_group *other = first; own.places > 1 && other < end;
		     other++)
			if (other != group &&
			    is_within(&thread_list->affinities.items[other->affinity], mask))
				own.lanes += other->lanes;
		keep_worse(worst, own);
		all += group->lanes;
		for (size_t i = 0; i < mask->length; i++)
			cpus[i] |= (uint8_t)mask->bytes[i];
	}
	for (uint32_t cpu = 0; cpu < PROFILE_MAX_CPUS; cpu++)
		if (cpus[cpu / 8] >> cpu % 8 & 1)
			cores[core_of(siblings, cpu) / 8] |=
				(uint8_t)(1 << core_of(siblings, cpu) % 8);
	keep_worse(worst, (struct oversubscription){
				  .lanes = all,
				  .places = cpus_in(&(struct buffer){(char *)cpus, sizeof cpus, 0}),
				  .host = first->host,
				  .of_cores = false});
	keep_worse(worst, (struct oversubscription){.lanes = all,
						    .places = cpus_in(&(struct buffer){
							    (char *)cores, sizeof cores, 0}),
						    .host = first->host,
						    .of_cores = true});
}

static int compare_groups(const void *a, const void *b)
{
	const struct affinity_group *left = a, *right = b;
	return ORDER(map_pair(left->host, left->affinity), map_pair(right->host, right->affinity));
}

static struct oversubscription find_sharing(const struct thread_list *thread_list,
					    const lane_list *lanes)
{
	uint64_t busiest_ns = 0;
	ARRAY_EACH(lane, lanes)
		busiest_ns = lane->cpu_ns > busiest_ns ? lane->cpu_ns : busiest_ns;
	AUTO_ARRAY affinity_group_list groups = {0};
	AUTO_MAP struct map known = {0};
	ARRAY_EACH(lane, lanes) {
		uint32_t host = thread_list->processes.items[lane->process].host;
		if ((double)lane->cpu_ns < BUSY_SHARE * (double)busiest_ns ||
		    !thread_list->affinities.items[lane->affinity].length)
			continue;
		uint32_t *index = map_at(&known, map_pair(host, lane->affinity));
		if (*index == NONE)
			*index = ARRAY_PUSH(&groups,
					    (struct affinity_group){host, lane->affinity, 1});
		else if (*index < groups.count)
			groups.items[*index].lanes++;
	}
	ARRAY_SORT(&groups, compare_groups);

	struct oversubscription worst = {0};
	for (uint32_t first = 0, end = 0; first < groups.count; first = end) {
		while (end < groups.count && groups.items[end].host == groups.items[first].host)
			end++;
		check_host(thread_list, groups.items + first, groups.items + end, &worst);
	}
	return worst;
}

static char *describe(const struct thread_list *thread_list, const lane_list *lanes)
{
	uint32_t least = UINT32_MAX, most = 0;
	bool ranks_differ = false, threads_differ = false;
	ARRAY_EACH(lane, lanes) {
		uint32_t cpus = cpus_in(&thread_list->affinities.items[lane->affinity]);
		least = cpus < least ? cpus : least;
		most = cpus > most ? cpus : most;
		if (lane > lanes->items && lane->affinity != lane[-1].affinity)
			*(lane->first_of_rank ? &ranks_differ : &threads_differ) = true;
	}
	AUTO_FREE char *size = least == most ? xformat("%u CPU%s", most, plural(most))
					     : xformat("%u to %u CPUs", least, most);
	return xformat("%s %s",
		       threads_differ ? "each thread to"
		       : ranks_differ ? "each rank to"
				      : "all threads to the same",
		       size);
}

struct binding binding_of(const struct thread_list *thread_list, const lane_list *lanes)
{
	struct oversubscription worst = find_sharing(thread_list, lanes);
	struct binding binding = {describe(thread_list, lanes), NULL, worst.of_cores};
	bool several = thread_list->hosts.count > 1;
	if (worst.lanes)
		binding.sharing = xformat("%u busy threads on %u %s%s%s%s", worst.lanes,
					  worst.places, worst.of_cores ? "physical core" : "CPU",
					  plural(worst.places), several ? " of " : "",
					  several ? thread_list->hosts.items[worst.host].name : "");
	return binding;
}
