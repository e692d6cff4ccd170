#include "finish/paths.h"

#include "base/text.h"

#include <strings.h>

void paths_fini(struct paths *paths)
{
	free(paths->nodes.items);
	map_fini(&paths->by_step);
	map_fini(&paths->category_by_function);
}

enum category paths_category(struct paths *paths, const struct resolver *resolver, uint32_t address)
{
	const struct profile *profile = resolver->profile;
	const struct profile_function *host = resolver_host(resolver, address);
	uint32_t *category =
		map_at(&paths->category_by_function, (uint64_t)(host - profile->functions.items));
	if (*category == NONE)
		*category = category_of(profile, host);
	return (enum category) * category;
}

static enum mpi_phase phase_of(const char *symbol)
{
	const char *call = mpi_call_name(symbol);
	if (call && strncasecmp(call, "init", 4) == 0 && (!call[4] || call[4] == '_'))
		return MPI_PHASE_INIT;
	if (call && strncasecmp(call, "finalize", 8) == 0 && (!call[8] || call[8] == '_'))
		return MPI_PHASE_FINALIZE;
	// Open MPI's calls may jump to these, and leave no frame of their own.
	if (strcmp(symbol, "ompi_mpi_init") == 0)
		return MPI_PHASE_INIT;
	return strcmp(symbol, "ompi_mpi_finalize") == 0 ? MPI_PHASE_FINALIZE : MPI_PHASE_NONE;
}

uint32_t paths_step(struct paths *paths, const struct resolver *resolver, uint32_t parent,
		    uint32_t address, bool complete)
{
	uint32_t *id = map_at(&paths->by_step, map_pair(parent, address));
	if (*id != NONE)
		return *id;

	struct path_node node = {
		.mpi_call = NONE, .category = CATEGORY_OTHER, .complete = complete};
	if (parent != NONE)
		node = paths->nodes.items[parent];
	node.parent = parent;
	node.address = address;
	node.self_ns = 0;
	node.category =
		(uint8_t)category_within(node.category, paths_category(paths, resolver, address));
	if (node.category == CATEGORY_MPI && node.mpi_call == NONE)
		node.mpi_call = paths->nodes.count;
	if (node.category == CATEGORY_MPI && node.mpi_phase == MPI_PHASE_NONE)
		node.mpi_phase = (uint8_t)phase_of(resolver_host(resolver, address)->name);
	return *id = ARRAY_PUSH(&paths->nodes, node);
}

/** The function that started @node's region, on the thread that started it; else NONE. */
static uint32_t forker_of(const struct paths *paths, const struct resolver *resolver,
			  const struct path_node *node)
{
	// A task runs wherever a thread is free, so only a fork tells anything.
	bool after_fork = false;
	while (node->parent != NONE) {
		node = &paths->nodes.items[node->parent];
		const struct profile_function *host = resolver_host(resolver, node->address);
		if (node->category != CATEGORY_OPENMP)
			return after_fork ? (uint32_t)(host - resolver->profile->functions.items)
					  : NONE;
		if (strstr(host->name, "task") && !strstr(host->name, "microtask") &&
		    !strstr(host->name, "invoke_task_func"))
			return NONE;
		after_fork = strcmp(host->name, "__kmpc_fork_call") == 0;
	}
	return NONE;
}

void paths_find_parents(const struct paths *paths, const struct resolver *resolver)
{
	struct profile_function *functions = resolver->profile->functions.items;
	const uint32_t disputed = NONE - 1;
	AUTO_MAP struct map votes = {0};
	ARRAY_EACH(node, &paths->nodes) {
		const struct profile_function *host = resolver_host(resolver, node->address);
		if (host->parent != NONE || !starts_with(host->name, ".omp_outlined"))
			continue;
		uint32_t forker = forker_of(paths, resolver, node);
		uint32_t *vote = map_at(&votes, (uint64_t)(host - functions));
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
