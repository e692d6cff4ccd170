// Looking up a raw file's locations in the address table, and its nodes in the worker's trees.

#include "finish/aggregate_state.h"

_Static_assert(OWN_KERNEL < 16, "struct located has four bits for it");

void resolved_dictionary_fini(struct resolved_dictionary *resolved)
{
	free(resolved->locations.items);
	free(resolved->nodes.items);
	free(resolved->mpi_phases.items);
}

uint32_t aggregator_find_address(struct aggregator *aggregator, uint64_t location)
{
	uint32_t module = raw_location_module(location);
	ARRAY_EXTEND(&aggregator->origins, module + 1);
	struct known_origin *known = &aggregator->origins.items[module];
	if (!known->origin.key) {
		known->origin = origin_of(aggregator->file, module, aggregator->own_boot);
		known->number = interner_find(&aggregator->table.keys, known->origin.key);
	}
	uint32_t address =
		map_get(&aggregator->table.addresses,
			raw_location(known->number, origin_address(&known->origin, location)));
	if (known->number == NONE || address == NONE) {
		aggregator->changed = true;
		address = aggregator->table.sizes.unsampled;
	}
	location_cache_put(&aggregator->address_by_location, location, address);
	return address;
}

static void find_mpi_phases(const struct aggregator *aggregator,
			    const struct raw_dictionary *dictionary,
			    struct resolved_dictionary *resolved)
{
	ARRAY_EXTEND(&resolved->mpi_phases, dictionary->nodes.count);
	uint8_t *phases = resolved->mpi_phases.items;
	for (uint32_t i = 0; i < dictionary->nodes.count; i++) {
		const struct raw_node *node = &dictionary->nodes.items[i];
		uint32_t address = resolved->locations.items[node->location].address;
		phases[i] = node->parent != NONE && phases[node->parent] != MPI_PHASE_NONE
				    ? phases[node->parent]
				    : aggregator->table.infos[address].mpi_phase;
	}
}

static void resolve(struct aggregator *aggregator, const struct raw_dictionary *dictionary,
		    struct resolved_dictionary *resolved)
{
	ARRAY_EXTEND(&resolved->locations, dictionary->locations.count);
	for (uint32_t i = 0; i < dictionary->locations.count; i++) {
		uint64_t location = dictionary->locations.items[i];
		if (location != RAW_LOST_LOCATION)
			resolved->locations.items[i] = aggregator_locate(
				aggregator, aggregator_address(aggregator, location));
	}
	ARRAY_EXTEND(&resolved->nodes, dictionary->nodes.count);
	for (uint32_t i = 0; i < dictionary->nodes.count; i++)
		resolved->nodes.items[i] = NONE;
	if (aggregator->table.sizes.has_mpi_phases && !dictionary->lost_nodes)
		find_mpi_phases(aggregator, dictionary, resolved);
}

void aggregator_resolve_file(struct aggregator *aggregator)
{
	struct raw_file *file = aggregator->file;
	// Ranks often number their modules alike, and can then share what has been looked up.
	bool is_alike = true;
	ARRAY_EACH(known, &aggregator->origins) {
		if (!known->origin.key)
			continue;
		struct origin own = origin_of(file, (uint32_t)(known - aggregator->origins.items),
					      aggregator->own_boot);
		uint32_t number = interner_find(&aggregator->table.keys, own.key);
		is_alike &= number == known->number && own.start == known->origin.start;
		*known = (struct known_origin){own, number};
	}
	if (!is_alike)
		location_cache_clear(&aggregator->address_by_location);
	resolve(aggregator, &file->dictionary, &aggregator->file_dictionary);
}

struct error *aggregator_read_samples(struct aggregator *aggregator, const struct raw_chunk *chunk)
{
	TRY(raw_file_read_samples(aggregator->file, chunk, &aggregator->samples));
	aggregator->resolved =
		chunk->is_flush ? &aggregator->file_dictionary : &aggregator->chunk_dictionary;
	if (!chunk->is_flush)
		resolve(aggregator, aggregator->samples.dictionary, aggregator->resolved);
	return NULL;
}

uint32_t aggregator_find_path(struct aggregator *aggregator, struct paths *paths, uint32_t node)
{
	const struct raw_node *seen = aggregator->samples.dictionary->nodes.items;
	const struct located *locations = aggregator->resolved->locations.items;
	uint32_t *known = aggregator->resolved->nodes.items;
	// Parents come before their children, so no path is longer than this.
	ARRAY_EXTEND(&aggregator->unresolved, (size_t)node + 1);
	uint32_t *unresolved = aggregator->unresolved.items, count = 0;
	for (; node != NONE && known[node] == NONE; node = seen[node].parent)
		unresolved[count++] = node;
	uint32_t found = node == NONE ? NONE : known[node];
	while (count--) {
		node = unresolved[count];
		found = known[node] =
			paths_step(paths, found, locations[seen[node].location].address);
	}
	return found;
}
