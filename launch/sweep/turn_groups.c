#include "sweep/turn_groups.h"

#define MIB 1048576.0

// Each run in a round holds processes, ports and shared memory, and makes the others wait longer.
#define MAX_GROUP 16

struct group {
	const struct runner *runner;
	bool *has; // by variant
	uint32_t count;
	uint64_t bytes;
};

static uint64_t bytes_to_add(const struct group *group, uint32_t variant)
{
	return group->has[variant] ? 0 : group->runner->variants[variant].needs.memory_bytes;
}

static void add(struct group *group, uint32_t variant)
{
	group->bytes += bytes_to_add(group, variant);
	group->count += !group->has[variant];
	group->has[variant] = true;
}

/** The baseline that must run beside @variant, or else @variant itself. */
static uint32_t partner_of(const struct runner *runner, uint32_t variant)
{
	uint32_t baseline = runner->backlog.baselines[variant];
	return baseline != NONE && runner_can_run(runner, baseline) ? baseline : variant;
}

/** Of the variants not yet @tried, the one that lacks most runs. Baselines come last. */
static uint32_t neediest(const struct runner *runner, const index_list *order, const bool *tried)
{
	uint32_t best = NONE, most = 0;
	ARRAY_EACH(variant, order) {
		const struct backlog_item *item = &runner->backlog.items[*variant];
		uint32_t need = partner_of(runner, *variant) != *variant ? item->runs + 1
									 : item->own_runs > 0;
		if (!tried[*variant] && need > most && runner_can_run(runner, *variant)) {
			best = *variant;
			most = need;
		}
	}
	return best;
}

struct error *turn_group_choose(const struct runner *runner, const index_list *order,
				uint64_t room_bytes, index_list *chosen)
{
	const struct plan *plan = runner->state->plan;
	AUTO_FREE bool *has = xcalloc(plan->variants.count, sizeof *has);
	AUTO_FREE bool *tried = xcalloc(plan->variants.count, sizeof *tried);
	struct group group = {.runner = runner, .has = has};
	for (uint32_t variant;
	     group.count < MAX_GROUP && (variant = neediest(runner, order, tried)) != NONE;) {
		tried[variant] = true;
		uint32_t partner = partner_of(runner, variant);
		uint64_t bytes = bytes_to_add(&group, variant) +
				 (partner == variant ? 0 : bytes_to_add(&group, partner));
		if (group.bytes + bytes <= room_bytes || (!group.count && partner == variant)) {
			add(&group, variant);
			add(&group, partner);
		} else if (!group.count) {
			return error_advise(
				error_new("%s and %s cannot take turns: together they need over "
					  "%.0f MiB of memory, and there is room for %.0f MiB",
					  plan->variants.items[partner].name,
					  plan->variants.items[variant].name, (double)bytes / MIB,
					  (double)room_bytes / MIB),
				"Remove `turns`, or give the runs a smaller problem.");
		}
	}
	ARRAY_EACH(variant, order)
		if (has[*variant])
			ARRAY_PUSH(chosen, *variant);
	return NULL;
}
