#include "finish/addresses.h"

#include "base/progress.h"
#include "base/text.h"
#include "blocking_calls.h"
#include "names/category.h"
#include "symbols/symtab_load.h"

#include <pthread.h>

#define OWN_KERNEL_SYMBOLS "/proc/kallsyms"

void address_set_fini(struct address_set *address_set)
{
	ARRAY_EACH(entry, &address_set->origins)
		free(entry->addresses.items);
	free(address_set->origins.items);
	map_fini(&address_set->by_key);
	interner_fini(&address_set->strings);
	*address_set = (struct address_set){0};
}

static int compare_addresses(const void *a, const void *b)
{
	return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void remove_repeats(struct origin_addresses *entry)
{
	ARRAY_SORT(&entry->addresses, compare_addresses);
	entry->distinct = 0;
	ARRAY_EACH(address, &entry->addresses)
		if (!entry->distinct || entry->addresses.items[entry->distinct - 1] != *address)
			entry->addresses.items[entry->distinct++] = *address;
	entry->addresses.count = entry->distinct;
}

void address_set_add(struct address_set *address_set, struct cursor *answer)
{
	while (answer->left) {
		struct origin origin = {.key = wire_text(answer, &address_set->strings)};
		origin.kind = (enum origin_kind)cursor_number(answer, ORIGIN_KERNEL_UNKNOWN);
		origin.recorded.path = wire_text(answer, &address_set->strings);
		origin.recorded.build_id = wire_text(answer, &address_set->strings);
		origin.recorded.flags = (uint32_t)cursor_number(answer, UINT32_MAX);
		origin.recorded.file_size = cursor_number(answer, UINT64_MAX);
		origin.recorded.modified_ns = cursor_number(answer, UINT64_MAX);

		uint32_t *index = map_at(&address_set->by_key, interned_key(origin.key));
		if (*index == NONE)
			*index = ARRAY_PUSH(&address_set->origins,
					    (struct origin_addresses){.origin = origin});
		struct origin_addresses *entry = &address_set->origins.items[*index];
		// One file may have several paths. The first in sorted order is kept, so that the
		// order of the answers does not matter.
		if (strcmp(origin.recorded.path, entry->origin.recorded.path) < 0)
			entry->origin = origin;

		for (struct cursor addresses = cursor_bytes(answer); addresses.left;)
			ARRAY_PUSH(&entry->addresses, cursor_number(&addresses, UINT64_MAX));
		if (entry->addresses.count > 4 * entry->distinct + 65536)
			remove_repeats(entry);
	}
}

uint32_t module_of_file(struct resolver *resolver, const char *run,
			const struct raw_module *recorded)
{
	AUTO_FREE char *mark = raw_module_mark(recorded);
	AUTO_FREE char *kept = xformat("%s/" RAW_KEPT_FOLDER "/%s", run, mark);
	struct mapped_file file = {
		.kind = recorded->flags & RAW_MODULE_EXECUTABLE ? MODULE_PROGRAM
			: recorded->flags & RAW_MODULE_VDSO     ? MODULE_VDSO
								: MODULE_LIBRARY,
		.path = recorded->path,
		.kept_path = kept,
		.build_id = recorded->build_id,
		.mark = mark,
		.file_size = recorded->file_size,
		.modified_ns = recorded->modified_ns,
		.is_collector = recorded->flags & RAW_MODULE_COLLECTOR,
	};
	return resolver_module(resolver, &file);
}

static struct symtab load_kernel(const char *path, const struct origin_addresses *entry)
{
	struct symtab symtab = {0};
	if (entry->origin.kind != ORIGIN_KERNEL_UNKNOWN)
		symtab_init_kernel(&symtab, path, entry->origin.kind == ORIGIN_KERNEL_KEPT,
				   raw_location_address(UINT64_MAX), &entry->addresses);
	return symtab;
}

/** The running kernel takes some 50 ms to list its symbols, so binaries are read meanwhile. */
struct own_kernel {
	const struct origin_addresses *entry;
	bool has_thread;
	pthread_t thread;
	struct symtab symtab;
};

static void *load_own_kernel(void *argument)
{
	struct own_kernel *kernel = argument;
	kernel->symtab = load_kernel(OWN_KERNEL_SYMBOLS, kernel->entry);
	return NULL;
}

static void own_kernel_start(struct own_kernel *kernel, const struct origin_addresses *entry)
{
	kernel->entry = entry;
	kernel->has_thread = pthread_create(&kernel->thread, NULL, load_own_kernel, kernel) == 0;
}

static struct symtab own_kernel_take(struct own_kernel *kernel,
				     const struct origin_addresses *entry)
{
	if (!kernel->has_thread)
		return load_kernel(OWN_KERNEL_SYMBOLS, entry);
	pthread_join(kernel->thread, NULL);
	return kernel->symtab;
}

static uint32_t module_of(struct resolver *resolver, const char *run,
			  const struct origin_addresses *entry, struct own_kernel *own_kernel)
{
	const struct origin *origin = &entry->origin;
	const struct raw_module *recorded = &origin->recorded;
	if (origin->kind == ORIGIN_NOWHERE || origin->kind == ORIGIN_MARK)
		return resolver_no_module(resolver);
	if (origin->kind == ORIGIN_KERNEL_HERE)
		return resolver_kernel(resolver, KERNEL_HERE, own_kernel_take(own_kernel, entry));
	if (origin->kind != ORIGIN_FILE) {
		AUTO_FREE char *symbols =
			xformat("%s/" RAW_KEPT_KERNEL "%s", run, recorded->build_id);
		return resolver_kernel(resolver, recorded->build_id, load_kernel(symbols, entry));
	}
	return module_of_file(resolver, run, recorded);
}

static uint32_t resolve(struct resolver *resolver, const struct origin_addresses *entry,
			uint64_t value)
{
#define CALL_NAME(name) #name,
	static const char *const calls[] = {BLOCKING_CALLS(CALL_NAME)};
	if (entry->origin.kind == ORIGIN_MARK && value >= RAW_MARK_FIRST_CALL)
		return resolver_nameless(resolver, entry->module,
					 value - RAW_MARK_FIRST_CALL < COUNT_OF(calls)
						 ? calls[value - RAW_MARK_FIRST_CALL]
						 : NAME_UNKNOWN_FUNCTION);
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

static struct address_info info_of(const struct profile *profile,
				   const struct profile_function *outermost)
{
	enum category category = category_of(profile_code_name(profile, outermost));
	AUTO_FREE char *call = category == CATEGORY_MPI ? mpi_call_name(outermost->name) : NULL;
	bool worker = category == CATEGORY_OPENMP && !openmp_starts_helper(outermost->name);
	return (struct address_info){
		.category = (uint8_t)category,
		.mpi_phase = (uint8_t)mpi_phase_of(call),
		.role = worker                     ? ROLE_OPENMP
			: category == CATEGORY_MPI ? ROLE_MPI
						   : ROLE_OTHER,
		.is_mpi_call = call,
		.in_kernel = profile->modules.items[outermost->module].kind == MODULE_KERNEL,
		.yields = category == CATEGORY_SYSTEM && symbol_yields(outermost->name),
		.is_mark = outermost->kind == FUNCTION_NAMELESS &&
			   (strcmp(outermost->name, NAME_PATH_INCOMPLETE) == 0 ||
			    strcmp(outermost->name, NAME_PATH_TOO_DEEP) == 0),
	};
}

static struct address_info *list_infos(const struct resolver *resolver)
{
	struct address_info *infos = xcalloc(resolver->addresses.count, sizeof *infos);
	const struct profile_function *previous = NULL;
	for (uint32_t id = 0; id < resolver->addresses.count; id++) {
		const struct profile_function *outermost = resolver_outermost(resolver, id);
		infos[id] = outermost == previous ? infos[id - 1]
						  : info_of(resolver->profile, outermost);
		infos[id].frame = resolver->addresses.items[id].frame;
		previous = outermost;
	}
	return infos;
}

static int compare_origins(const void *a, const void *b)
{
	return strcmp(((const struct origin_addresses *)a)->origin.key,
		      ((const struct origin_addresses *)b)->origin.key);
}

struct error *address_set_resolve(struct address_set *address_set, struct resolver *resolver,
				  const char *run, struct address_table_sizes sizes,
				  struct buffer *packed)
{
	if (address_set->origins.count > MAX_ORIGINS)
		return error_advise(
			error_new("the run has more than the limit of %d different binaries",
				  MAX_ORIGINS),
			"Move some of its raw files to another folder, and finish each.");
	ARRAY_SORT(&address_set->origins, compare_origins);
	struct own_kernel own_kernel = {0};
	ARRAY_EACH(entry, &address_set->origins) {
		remove_repeats(entry);
		if (entry->origin.kind == ORIGIN_KERNEL_HERE)
			own_kernel_start(&own_kernel, entry);
	}

	AUTO(address_table_fini) struct address_table table = {.sizes = sizes};
	ARRAY_EACH(entry, &address_set->origins) {
		uint32_t number = interner_number(&table.keys, entry->origin.key);
		progress_report("naming", number, address_set->origins.count);
		*map_at(&address_set->by_key, interned_key(entry->origin.key)) = number;
		entry->module = module_of(resolver, run, entry, &own_kernel);
		ARRAY_EACH(value, &entry->addresses)
			*map_at(&table.addresses, raw_location(number, *value)) =
				resolve(resolver, entry, *value);
	}
	table.sizes.unsampled =
		resolver_nameless(resolver, resolver_no_module(resolver), NAME_UNSAMPLED);
	table.sizes.unknown_kernel = resolver_nameless(
		resolver, resolver_kernel(resolver, "", (struct symtab){0}), NAME_UNKNOWN_KERNEL);
	if (sizes.has_waits)
		table.sizes.barrier =
			resolver_nameless(resolver, resolver_no_module(resolver), NAME_BARRIER);
	table.sizes.slots = table.addresses.capacity;
	table.sizes.addresses = resolver->addresses.count;
	table.sizes.frames = resolver->profile->frames.count;

	AUTO_FREE struct address_info *infos = list_infos(resolver);
	table.infos = infos;
	for (uint32_t id = 0; id < resolver->addresses.count; id++)
		table.sizes.has_mpi_phases |= infos[id].mpi_phase != MPI_PHASE_NONE;
	address_table_pack(&table, packed);
	map_fini(&table.addresses);
	return NULL;
}

uint32_t address_set_module(const struct address_set *address_set, const char *key)
{
	uint32_t number = interner_find(&address_set->strings, key);
	uint32_t index =
		number == NONE ? NONE
			       : map_get(&address_set->by_key,
					 interned_key(address_set->strings.strings.items[number]));
	return index == NONE ? NONE : address_set->origins.items[index].module;
}
