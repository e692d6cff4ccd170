#include "finish/census.h"

#include "base/progress.h"
#include "base/text.h"
#include "finish/category.h"
#include "finish/dictionary.h"

void census_fini(struct census *census)
{
	ARRAY_EACH(entry, &census->origins)
		free(entry->addresses.items);
	free(census->origins.items);
	map_fini(&census->by_key);
	interner_fini(&census->strings);
	*census = (struct census){0};
}

static int compare_addresses(const void *a, const void *b)
{
	return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void remove_repeats(struct census_origin *entry)
{
	ARRAY_SORT(&entry->addresses, compare_addresses);
	entry->distinct = 0;
	ARRAY_EACH(address, &entry->addresses)
		if (!entry->distinct || entry->addresses.items[entry->distinct - 1] != *address)
			entry->addresses.items[entry->distinct++] = *address;
	entry->addresses.count = entry->distinct;
}

void census_add(struct census *census, struct cursor *answer)
{
	while (answer->left) {
		struct origin origin = {.key = wire_text(answer, &census->strings)};
		origin.kind = (enum origin_kind)cursor_number(answer, ORIGIN_KERNEL_UNKNOWN);
		origin.recorded.path = wire_text(answer, &census->strings);
		origin.recorded.build_id = wire_text(answer, &census->strings);
		origin.recorded.flags = (uint32_t)cursor_number(answer, UINT32_MAX);
		origin.recorded.file_size = cursor_number(answer, UINT64_MAX);
		origin.recorded.modified_ns = cursor_number(answer, UINT64_MAX);

		uint32_t *index = map_at(&census->by_key, interned_key(origin.key));
		if (*index == NONE)
			*index = ARRAY_PUSH(&census->origins,
					    (struct census_origin){.origin = origin});
		struct census_origin *entry = &census->origins.items[*index];
		if (strcmp(origin.recorded.path, entry->origin.recorded.path) < 0)
			entry->origin = origin;

		for (struct cursor addresses = cursor_bytes(answer); addresses.left;)
			ARRAY_PUSH(&entry->addresses, cursor_number(&addresses, UINT64_MAX));
		if (entry->addresses.count > 4 * entry->distinct + 65536)
			remove_repeats(entry);
	}
}

static uint32_t module_of(struct resolver *resolver, const struct origin *origin)
{
	if (origin->kind == ORIGIN_FILE)
		return resolver_module(resolver, &origin->recorded);
	if (origin->kind == ORIGIN_NOWHERE || origin->kind == ORIGIN_MARK)
		return resolver_no_module(resolver);
	return resolver_kernel(resolver, origin->kind == ORIGIN_KERNEL_HERE
						 ? KERNEL_HERE
						 : origin->recorded.build_id);
}

static uint32_t resolve(struct resolver *resolver, const struct census_origin *entry,
			uint64_t value)
{
	if (entry->origin.kind == ORIGIN_MARK)
		return resolver_nameless(resolver, entry->module,
					 value == RAW_MARK_TOO_DEEP ? NAME_PATH_TOO_DEEP
								    : NAME_PATH_INCOMPLETE);
	if (entry->origin.kind == ORIGIN_NOWHERE)
		return resolver_nameless(resolver, entry->module, NAME_UNKNOWN_FUNCTION);
	if (entry->origin.kind == ORIGIN_KERNEL_UNKNOWN)
		return resolver_nameless(resolver, entry->module, NAME_UNKNOWN_KERNEL);
	return resolver_address(resolver, entry->module, value);
}

static enum mpi_phase phase_of(const char *call)
{
	if (call && is_one_of(call, strlen(call), "MPI_Init MPI_Init_thread"))
		return MPI_PHASE_INIT;
	return call && strcmp(call, "MPI_Finalize") == 0 ? MPI_PHASE_FINALIZE : MPI_PHASE_NONE;
}

static struct meaning meaning_of(const struct profile *profile, const struct profile_function *host)
{
	enum category category = category_of(profile, host);
	AUTO_FREE char *call = category == CATEGORY_MPI ? mpi_call_name(host->name) : NULL;
	bool helps = strstr(host->name, "launch_monitor") || strstr(host->name, "hidden_helper");
	bool worker = category == CATEGORY_OPENMP && !helps;
	return (struct meaning){
		.category = (uint8_t)category,
		.mpi_phase = (uint8_t)phase_of(call),
		.role = worker                     ? ROLE_OPENMP
			: category == CATEGORY_MPI ? ROLE_MPI
						   : ROLE_OTHER,
		.is_mpi_call = call,
		.is_mark = host->kind == FUNCTION_NAMELESS &&
			   (strcmp(host->name, NAME_PATH_INCOMPLETE) == 0 ||
			    strcmp(host->name, NAME_PATH_TOO_DEEP) == 0),
	};
}

static struct meaning *list_meanings(const struct resolver *resolver)
{
	struct meaning *meanings = xcalloc(resolver->addresses.count, sizeof *meanings);
	const struct profile_function *previous = NULL;
	for (uint32_t id = 0; id < resolver->addresses.count; id++) {
		const struct profile_function *host = resolver_host(resolver, id);
		meanings[id] =
			host == previous ? meanings[id - 1] : meaning_of(resolver->profile, host);
		meanings[id].frame = resolver->addresses.items[id].frame;
		previous = host;
	}
	return meanings;
}

static int compare_origins(const void *a, const void *b)
{
	return strcmp(((const struct census_origin *)a)->origin.key,
		      ((const struct census_origin *)b)->origin.key);
}

struct error *census_name(struct census *census, struct resolver *resolver, struct buffer *packed)
{
	if (census->origins.count > DICTIONARY_MAX_ORIGINS)
		return error_advise(
			error_new("the run has more than the limit of %d different binaries",
				  DICTIONARY_MAX_ORIGINS),
			"Move some of its raw files to another folder, and finish each.");
	ARRAY_SORT(&census->origins, compare_origins);

	AUTO(dictionary_fini) struct dictionary dictionary = {0};
	ARRAY_EACH(entry, &census->origins) {
		uint32_t number = interner_number(&dictionary.keys, entry->origin.key);
		progress_report("naming", number, census->origins.count);
		*map_at(&census->by_key, interned_key(entry->origin.key)) = number;
		entry->module = module_of(resolver, &entry->origin);
		remove_repeats(entry);
		ARRAY_EACH(value, &entry->addresses)
			*map_at(&dictionary.addresses, raw_location(number, *value)) =
				resolve(resolver, entry, *value);
	}
	dictionary.sizes.unsampled =
		resolver_nameless(resolver, resolver_no_module(resolver), NAME_UNSAMPLED);
	dictionary.sizes.unknown_kernel =
		resolver_nameless(resolver, resolver_kernel(resolver, ""), NAME_UNKNOWN_KERNEL);
	dictionary.sizes.slots = dictionary.addresses.capacity;
	dictionary.sizes.addresses = resolver->addresses.count;
	dictionary.sizes.frames = resolver->profile->frames.count;

	AUTO_FREE struct meaning *meanings = list_meanings(resolver);
	dictionary.meanings = meanings;
	for (uint32_t id = 0; id < resolver->addresses.count; id++)
		dictionary.sizes.has_mpi_phases |= meanings[id].mpi_phase != MPI_PHASE_NONE;
	dictionary_pack(&dictionary, packed);
	map_fini(&dictionary.addresses);
	return NULL;
}

uint32_t census_module(const struct census *census, const char *key)
{
	uint32_t number = interner_find(&census->strings, key);
	uint32_t index = number == NONE
				 ? NONE
				 : map_get(&census->by_key,
					   interned_key(census->strings.strings.items[number]));
	return index == NONE ? NONE : census->origins.items[index].module;
}
