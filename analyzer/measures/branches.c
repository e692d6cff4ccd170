#include "measures/branches.h"

// A path that has less than this share of a region gets none of its workers. That bounds the number
// of copies of each branch.
#define LEAST_SHARE 0.01

struct branches branches_new(void)
{
	struct branches branches = {.workers = NONE};
	branches_step(&branches, NONE, NONE);
	return branches;
}

void branches_fini(struct branches *branches)
{
	free(branches->all.items);
	map_fini(&branches->by_step);
}

uint32_t branches_step(struct branches *branches, uint32_t parent, uint32_t name)
{
	uint32_t *index = map_at(&branches->by_step, map_pair(parent, name));
	if (*index == NONE)
		*index =
			ARRAY_PUSH(&branches->all, (struct branch){.parent = parent, .name = name});
	return *index;
}

/** A node that receives a share of a branch's time. */
struct target {
	uint32_t node;
	double share;
};

struct progress {
	double inclusive_s;
	bool of_workers;
	uint32_t next_start; // the next branch that starts a region of the same name, or NONE
	uint32_t first_target;
	uint32_t end_target;
};

struct copy {
	const struct branch *branches;
	struct progress *progress; // by branch
	struct map first_start;    // by name
	ARRAY(struct target) targets;
	branch_receiver *receive;
	void *argument;
};

static void add_target(struct copy *copy, uint32_t index, uint32_t parent, double share)
{
	const struct branch *branch = &copy->branches[index];
	uint32_t node = copy->receive(copy->argument, parent, branch->name, share * branch->self_s);
	ARRAY_PUSH(&copy->targets, (struct target){node, share});
}

#define EACH_START(start, copy, name)                                                              \
	for (uint32_t start = map_get(&(copy)->first_start, name); start != NONE;                  \
	     start = (copy)->progress[start].next_start)

/** Add the workers' region @index beside each start of it. Returns false if there is none. */
static bool graft(struct copy *copy, uint32_t index)
{
	uint32_t name = copy->branches[index].name;
	double all_s = 0, kept_s = 0, most_s = 0;
	EACH_START(start, copy, name) {
		all_s += copy->progress[start].inclusive_s;
		if (copy->progress[start].inclusive_s > most_s)
			most_s = copy->progress[start].inclusive_s;
	}
	double least_s = LEAST_SHARE * all_s < most_s ? LEAST_SHARE * all_s : most_s;
	EACH_START(start, copy, name)
		if (copy->progress[start].inclusive_s >= least_s)
			kept_s += copy->progress[start].inclusive_s;
	if (!(kept_s > 0))
		return false;
	EACH_START(start, copy, name) {
		const struct progress *parent = &copy->progress[copy->branches[start].parent];
		if (copy->progress[start].inclusive_s >= least_s)
			add_target(copy, index, copy->targets.items[parent->first_target].node,
				   copy->progress[start].inclusive_s / kept_s);
	}
	return true;
}

static void copy_branch(struct copy *copy, uint32_t index, bool is_workers_region)
{
	const struct progress *parent = &copy->progress[copy->branches[index].parent];
	copy->progress[index].first_target = copy->targets.count;
	if (!is_workers_region || !graft(copy, index))
		for (uint32_t at = parent->first_target; at < parent->end_target; at++)
			add_target(copy, index, copy->targets.items[at].node,
				   copy->targets.items[at].share);
	copy->progress[index].end_target = copy->targets.count;
}

void branches_copy(const struct branches *branches, branch_receiver *receive, void *argument)
{
	const struct branch *all = branches->all.items;
	uint32_t count = branches->all.count;
	AUTO_FREE struct progress *progress = xcalloc(count, sizeof *progress);
	struct copy copy = {
		.branches = all, .progress = progress, .receive = receive, .argument = argument};
	for (uint32_t index = count; --index;) {
		progress[index].inclusive_s += all[index].self_s;
		progress[all[index].parent].inclusive_s += progress[index].inclusive_s;
	}
	progress[0].end_target = ARRAY_PUSH(&copy.targets, (struct target){0, 1}) + 1;
	for (uint32_t index = 1; index < count; index++) {
		progress[index].of_workers =
			index == branches->workers || progress[all[index].parent].of_workers;
		if (progress[index].of_workers)
			continue;
		copy_branch(&copy, index, false);
		if (all[index].starts_region) {
			uint32_t *first = map_at(&copy.first_start, all[index].name);
			progress[index].next_start = *first;
			*first = index;
		}
	}
	for (uint32_t index = 1; index < count; index++)
		if (progress[index].of_workers)
			copy_branch(&copy, index, all[index].parent == branches->workers);
	map_fini(&copy.first_start);
	free(copy.targets.items);
}
