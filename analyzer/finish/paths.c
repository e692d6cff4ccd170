#include "finish/paths.h"

#include "names/regions.h"

void paths_fini(struct paths *paths)
{
	free(paths->nodes.items);
	map_fini(&paths->by_step);
	free(paths->last_steps.items);
	*paths = (struct paths){.infos = paths->infos};
}

static uint32_t add_node(struct paths *paths, uint32_t parent, uint32_t address)
{
	const struct address_info *info = &paths->infos[address];
	struct path_node node = {.address = NONE,
				 .mpi_call = NONE,
				 .mpi_caller = NONE,
				 .category = CATEGORY_OTHER,
				 .complete = !info->is_mark};
	if (parent != NONE)
		node = paths->nodes.items[parent];
	node.category = (uint8_t)category_within(node.category, info->category);
	// A maths library's pool of threads waits in the function in which they start.
	bool is_system = info->category == CATEGORY_SYSTEM;
	node.idles =
		info->yields ||
		(is_system ? node.idles : !node.has_left_libc && info->category == CATEGORY_MATH);
	node.has_left_libc |= !is_system;
	if (node.idles && node.category == CATEGORY_MATH)
		node.category = CATEGORY_SYSTEM;
	node.in_region |= node.category == CATEGORY_OPENMP;
	if (node.category == CATEGORY_MPI) {
		if (node.mpi_call == NONE)
			node.mpi_caller = node.address;
		if (node.mpi_call == NONE ||
		    (info->is_mpi_call && !paths->infos[node.mpi_call].is_mpi_call))
			node.mpi_call = address;
		if (node.mpi_phase == MPI_PHASE_NONE)
			node.mpi_phase = info->mpi_phase;
	}
	node.parent = parent;
	node.address = address;
	node.own_category = info->category;
	node.self_ns = 0;
	return *map_at(&paths->by_step, map_pair(parent, address)) =
		       ARRAY_PUSH(&paths->nodes, node);
}

uint32_t paths_find(struct paths *paths, uint32_t parent, uint32_t address)
{
	uint32_t node = map_get(&paths->by_step, map_pair(parent, address)), from = parent + 1;
	if (node == NONE)
		node = add_node(paths, parent, address);
	while (paths->last_steps.count <= from)
		ARRAY_PUSH(&paths->last_steps, (struct last_step){NONE, NONE});
	paths->last_steps.items[from] = (struct last_step){address, node};
	return node;
}

void paths_pack(const struct paths *paths, struct buffer *out)
{
	wire_put_number(out, paths->nodes.count);
	ARRAY_EACH(node, &paths->nodes) {
		wire_put_number(out, (uint32_t)(node->parent + 1));
		wire_put_number(out, node->address);
		wire_put_number(out, node->self_ns);
	}
}

void paths_merge(struct paths *paths, struct cursor *packed)
{
	AUTO_ARRAY index_list merged = {0};
	ARRAY_PUSH(&merged, NONE);
	for (uint64_t left = cursor_number(packed, packed->left); left; left--) {
		uint32_t parent = merged.items[cursor_number(packed, merged.count - 1)];
		uint32_t node = paths_step(paths, parent, (uint32_t)cursor_number(packed, NONE));
		paths->nodes.items[node].self_ns += cursor_number(packed, UINT64_MAX);
		ARRAY_PUSH(&merged, node);
	}
}

struct step {
	uint64_t key; // {parent + 1, address}
	uint32_t node;
};

static int compare_steps(const void *a, const void *b)
{
	return ORDER(((const struct step *)a)->key, ((const struct step *)b)->key);
}

void paths_sort(struct paths *paths)
{
	map_fini(&paths->by_step);
	uint32_t count = paths->nodes.count;
	AUTO_FREE struct path_node *nodes = paths->nodes.items;
	AUTO_FREE struct step *steps = xcalloc(count, sizeof *steps);
	AUTO_FREE uint32_t *sizes = xcalloc(count + 1, sizeof *sizes); // of subtrees, by node + 1
	for (uint32_t id = count; id--;) {
		steps[id] = (struct step){map_pair(nodes[id].parent + 1, nodes[id].address), id};
		sizes[(uint32_t)(nodes[id].parent + 1)] += ++sizes[id + 1];
	}
	qsort(steps, count, sizeof *steps, compare_steps);

	// A parent precedes its children in `nodes`, so its new index is known before they need it.
	AUTO_FREE uint32_t *new_ids = xcalloc(count, sizeof *new_ids);
	paths->nodes.items = xcalloc(paths->nodes.capacity, sizeof *nodes);
	for (uint32_t i = 0, next = 0; i < count; i++) {
		struct path_node node = nodes[steps[i].node];
		node.parent = node.parent == NONE ? NONE : new_ids[node.parent];
		if (i == 0 || steps[i].key >> 32 != steps[i - 1].key >> 32)
			next = node.parent + 1;
		paths->nodes.items[new_ids[steps[i].node] = next] = node;
		next += sizes[steps[i].node + 1];
	}
}

/** The function that forked @node's OpenMP region, or NONE if this path does not show it. */
static uint32_t forking_function(const struct paths *paths, const struct resolver *resolver,
				 const struct path_node *node)
{
	// A task runs on whichever thread is free, so only a fork identifies the parent.
	bool after_fork = false;
	while (node->parent != NONE) {
		node = &paths->nodes.items[node->parent];
		const struct profile_function *outermost =
			resolver_outermost(resolver, node->address);
		if (node->category != CATEGORY_OPENMP)
			return after_fork
				       ? (uint32_t)(outermost - resolver->profile->functions.items)
				       : NONE;
		if (openmp_runs_tasks(outermost->name))
			return NONE;
		after_fork = openmp_forks(outermost->name);
	}
	return NONE;
}

void paths_find_parents(const struct paths *paths, const struct resolver *resolver)
{
	struct profile_function *functions = resolver->profile->functions.items;
	const uint32_t disputed = NONE - 1;
	AUTO_MAP struct map votes = {0};
	ARRAY_EACH(node, &paths->nodes) {
		const struct profile_function *outermost =
			resolver_outermost(resolver, node->address);
		if (outermost->parent != NONE || !region_is_anonymous_parallel(outermost->name))
			continue;
		uint32_t forker = forking_function(paths, resolver, node);
		uint32_t *vote = map_at(&votes, (uint64_t)(outermost - functions));
		if (forker != NONE)
			*vote = *vote == NONE || *vote == forker ? forker : disputed;
	}
	for (uint32_t id = 0; id < resolver->profile->functions.count; id++) {
		uint32_t forker = map_get(&votes, id);
		if (forker < disputed && forker != id &&
		    functions[forker].kind == FUNCTION_SYMBOL &&
		    functions[forker].module == functions[id].module)
			functions[id].parent = forker;
	}
}
