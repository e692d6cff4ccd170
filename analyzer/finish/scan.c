#include "finish/scan.h"

#include "base/wire.h"
#include "finish/origin.h"

void scan_fini(struct scan *scan)
{
	ARRAY_EACH(addresses, &scan->reported)
		map_fini(addresses);
	free(scan->reported.items);
	interner_fini(&scan->keys);
}

struct file_totals file_totals_of(const struct raw_file *file)
{
	const struct raw_summary *summary = &file->summary;
	struct file_totals totals = {
		.size = file->size,
		.damaged_bytes = file->damaged_bytes,
		.start_ns = summary->first_ns,
		.cpu_ns = summary->cpu_ns,
		.longest_thread_ns = summary->longest_thread_ns,
		.samples = summary->samples,
		.end_ns = file->last_ns,
		.paused_ns = summary->paused_ns,
		.usage = file->usage,
		.threads = (uint32_t)summary->threads,
		.end = file->end,
		.end_detail = file->end_detail,
		.truncated = file->truncated,
		.is_from_summary = file->is_only_tail,
	};
	uint64_t start_ns = (uint64_t)raw_fact_number(file, "start_ns", -1);
	if (start_ns < totals.start_ns)
		totals.start_ns = start_ns;
	if (summary->threads && summary->thread_start_ns < totals.start_ns)
		totals.start_ns = summary->thread_start_ns;
	// The process's clock also has the time of threads that the collector never saw.
	totals.has_unseen_threads = file->end != RAW_END_NONE && file->cpu_ns > totals.cpu_ns;
	if (totals.has_unseen_threads)
		totals.cpu_ns = file->cpu_ns;
	return totals;
}

static void put_origin(const struct origin *origin, const struct buffer *addresses,
		       struct buffer *answer)
{
	const struct raw_module *recorded = &origin->recorded;
	wire_put_text(answer, origin->key);
	wire_put_number(answer, origin->kind);
	wire_put_text(answer, recorded->path ? recorded->path : "");
	wire_put_text(answer, recorded->build_id ? recorded->build_id : "");
	wire_put_number(answer, recorded->flags);
	wire_put_number(answer, recorded->file_size);
	wire_put_number(answer, recorded->modified_ns);
	wire_put_bytes(answer, addresses->bytes, addresses->length);
}

/** The addresses of one module that are to be reported for the current file. */
struct address_batch {
	struct origin origin; // its key is NULL until the file is seen to use the module
	uint32_t number;      // of its key
	struct buffer addresses;
};

typedef ARRAY(struct address_batch) batch_list;

static struct address_batch *batch_for(struct scan *scan, batch_list *batches,
				       struct raw_file *file, uint32_t module, const char *own_boot)
{
	ARRAY_EXTEND(batches, (size_t)module + 1);
	struct address_batch *batch = &batches->items[module];
	if (!batch->origin.key) { // NOLINT(clang-analyzer-core.NullDereference): just extended
		batch->origin = origin_of(file, module, own_boot);
		batch->number = interner_number(&scan->keys, batch->origin.key);
		ARRAY_EXTEND(&scan->reported, batch->number + 1);
	}
	return batch;
}

static inline void report(struct scan *scan, batch_list *batches, struct raw_file *file,
			  uint64_t location, const char *own_boot)
{
	uint32_t module = raw_location_module(location);
	struct address_batch *batch = module < batches->count && batches->items[module].origin.key
					      ? &batches->items[module]
					      : batch_for(scan, batches, file, module, own_boot);
	uint64_t address = origin_address(&batch->origin, location);
	bool fits_cache = batch->number < RAW_MAX_MODULES;
	if (fits_cache && location_cache_has(&scan->recent, raw_location(batch->number, address)))
		return;
	if (fits_cache)
		location_cache_put(&scan->recent, raw_location(batch->number, address), true);
	uint32_t *reported = map_at(&scan->reported.items[batch->number], address);
	if (*reported == NONE)
		wire_put_number(&batch->addresses, address);
	*reported = true;
}

void scan_file(struct scan *scan, struct raw_file *file, const struct map *locations,
	       const char *own_boot, struct buffer *answer)
{
	struct file_totals totals = file_totals_of(file);
	WIRE_PUT(answer, &totals);
	wire_put_number(answer, file->facts.count);
	ARRAY_EACH(fact, &file->facts) {
		wire_put_text(answer, fact->name);
		wire_put_text(answer, fact->value);
	}

	AUTO_ARRAY batch_list batches = {0};
	const char *executable = "";
	for (uint32_t module = 0; module < file->modules.count && !*executable; module++)
		if (file->modules.items[module].flags & RAW_MODULE_EXECUTABLE)
			executable = batch_for(scan, &batches, file, module, own_boot)->origin.key;
	wire_put_text(answer, executable);

	MAP_EACH(slot, locations)
		report(scan, &batches, file, slot->key, own_boot);
	ARRAY_EACH(location, &file->dictionary.locations)
		if (*location != RAW_LOST_LOCATION)
			report(scan, &batches, file, *location, own_boot);
	ARRAY_EACH(batch, &batches) {
		if (batch->origin.key)
			put_origin(&batch->origin, &batch->addresses, answer);
		free(batch->addresses.bytes);
	}
}
