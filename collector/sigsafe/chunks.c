#include "sigsafe/chunks.h"

#include "sigsafe/text.h"

#include <string.h>

static uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size)
{
	out = raw_put_number(out, size);
	memcpy(out, bytes, size);
	return out + size;
}

static uint8_t *put_location(uint8_t *out, uint64_t location)
{
	out = raw_put_number(out, raw_location_module(location));
	return raw_put_number(out, raw_location_address(location));
}

static uint8_t *payload_of(uint8_t *chunk)
{
	return chunk + sizeof(struct raw_chunk_header);
}

static size_t seal(uint8_t *chunk, const uint8_t *end, enum raw_chunk_type type, uint64_t time_ns)
{
	struct raw_chunk_header header = {
		.magic = RAW_MAGIC,
		.version = RAW_VERSION,
		.type = (uint16_t)type,
		.payload_size = (uint32_t)(end - payload_of(chunk)),
		.time_ns = time_ns,
	};
	size_t size = (size_t)(end - chunk);
	memcpy(chunk, &header, sizeof header);
	header.checksum = raw_checksum(chunk + RAW_CHECKSUM_START, size - RAW_CHECKSUM_START);
	memcpy(chunk, &header, RAW_CHECKSUM_START);
	return size;
}

void facts_add(struct facts *facts, const char *name, const char *value)
{
	const size_t length_prefixes = 6;
	if (!value ||
	    facts->size + strlen(name) + strlen(value) + length_prefixes > CHUNK_MAX_FACTS)
		return;
	uint8_t *out = put_bytes(facts->bytes + facts->size, name, strlen(name));
	facts->size = (size_t)(put_bytes(out, value, strlen(value)) - facts->bytes);
}

void facts_add_number(struct facts *facts, const char *name, uint64_t value)
{
	char digits[24];
	struct text text = text_begin(digits, sizeof digits);
	text_add_number(&text, value, 10, 0);
	facts_add(facts, name, digits);
}

size_t chunk_process(uint8_t *out, uint64_t time_ns, const struct facts *facts)
{
	memcpy(payload_of(out), facts->bytes, facts->size);
	return seal(out, payload_of(out) + facts->size, RAW_PROCESS, time_ns);
}

size_t chunk_module(uint8_t *out, uint64_t time_ns, uint32_t number,
		    const struct module_identity *module)
{
	uint8_t *at = raw_put_number(payload_of(out), number);
	at = raw_put_number(at, module->flags);
	at = put_bytes(at, module->path, strlen(module->path));
	at = put_bytes(at, module->build_id, module->build_id_size);
	at = raw_put_number(at, module->file_size);
	at = raw_put_number(at, module->modified_ns);
	return seal(out, at, RAW_MODULE, time_ns);
}

static uint8_t *put_calltree(uint8_t *at, const struct calltree *tree)
{
	at = raw_put_number(at, tree->count);
	for (uint32_t i = 0; i < tree->count; i++) {
		const struct calltree_node *node = &tree->nodes[i];
		at = raw_put_number(at, i + 1 - node->parent);
		at = put_location(at, node->location);
		at = raw_put_number(at, node->weight_ns);
		if (node->weight_ns) {
			at = raw_put_number(at, node->first_ms);
			at = raw_put_number(at, node->last_ms - node->first_ms);
		}
	}
	return at;
}

static uint8_t *declare(uint8_t *at, struct declared *declared, uint64_t location)
{
	uint64_t *known = &declared->complements[raw_location_slot(location) %
						 (sizeof declared->complements / sizeof location)];
	if (*known == ~location)
		return at;
	*known = ~location;
	return put_location(at, location);
}

size_t chunk_locations(uint8_t *out, uint64_t time_ns, struct declared *declared,
		       const struct flat *flat, const struct calltree *tree)
{
	uint8_t *at = payload_of(out);
	for (uint32_t i = 0; i < flat->count; i++)
		at = declare(at, declared, flat->entries[i].location);
	for (uint32_t i = 0; i < tree->count; i++)
		at = declare(at, declared, tree->nodes[i].location);
	return at == payload_of(out) ? 0 : seal(out, at, RAW_LOCATIONS, time_ns);
}

static uint8_t *put_units(uint8_t *at, uint64_t time_ns)
{
	return raw_put_number(at, (time_ns + RAW_SLICE_UNIT_NS / 2) / RAW_SLICE_UNIT_NS);
}

static uint8_t *put_slices(uint8_t *at, const struct slices *slices, uint64_t now_ns)
{
	// The size comes first, padded to three bytes.
	uint8_t *size_at = at;
	at += 3;
	for (uint32_t i = 0; i <= slices->count; i++) {
		const struct slice *slice = &slices->list[i];
		uint32_t end = i < slices->count ? slice[1].first_entry : slices->entry_count;
		at = put_units(at, now_ns > slice->begin_ns ? now_ns - slice->begin_ns : 0);
		at = put_units(at, slice->end_ns - slice->begin_ns);
		at = put_units(at, slice->cpu_ns);
		at = raw_put_number(at, end - slice->first_entry);
		for (uint32_t entry = slice->first_entry; entry < end; entry++) {
			at = raw_put_number(at, slices->entries[entry].index);
			at = put_units(at, slices->entries[entry].weight_ns);
		}
	}
	size_t size = (size_t)(at - size_at) - 3;
	size_at[0] = (uint8_t)(size | 0x80);
	size_at[1] = (uint8_t)(size >> 7 | 0x80);
	size_at[2] = (uint8_t)(size >> 14);
	return at;
}

static uint8_t *put_flat(uint8_t *at, const struct flat *flat)
{
	at = raw_put_number(at, flat->count);
	for (uint32_t i = 0; i < flat->count; i++) {
		at = put_location(at, flat->entries[i].location);
		at = raw_put_number(at, flat->entries[i].weight_ns);
	}
	return at;
}

size_t chunk_thread(uint8_t *out, uint64_t time_ns, const struct thread_state *thread,
		    const struct flat *flat, const struct calltree *tree,
		    const struct slices *slices)
{
	const uint64_t numbers[] = {
		thread->number,    thread->tid,      thread->flags,
		thread->source,    thread->obstacle, thread->obstacle_errno,
		thread->start_ns,  thread->cpu_ns,   thread->early_ns,
		thread->system_ns, thread->lost_ns,  thread->samples,
		thread->paused_ns,
	};
	uint8_t *at = payload_of(out);
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		at = raw_put_number(at, numbers[i]);
	at = put_location(at, thread->start_routine);
	at = put_bytes(at, thread->affinity, thread->affinity_size);

	at = put_calltree(put_flat(at, flat), tree);
	return seal(out, slices ? put_slices(at, slices, time_ns) : at, RAW_THREAD, time_ns);
}

size_t chunk_event_totals(uint8_t *out, uint64_t time_ns, uint32_t number,
			  const struct thread_event_totals *totals)
{
	uint8_t *at = raw_put_number(payload_of(out), number);
	at = raw_put_number(at, totals->other_cores_ns);
	at = raw_put_number(at, totals->events);
	for (const struct raw_counter_state *state = totals->states;
	     state < totals->states + totals->events; state++) {
		const uint64_t numbers[] = {state->failure,    state->flags, state->enabled_ns,
					    state->running_ns, state->lost,  state->period};
		for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
			at = raw_put_number(at, numbers[i]);
	}
	at = raw_put_number(at, totals->table.count);
	for (const struct flat_entry *entry = totals->table.entries;
	     entry < totals->table.entries + totals->table.count; entry++) {
		at = raw_put_number(at, entry->location >> EVENT_KEY_SHIFT);
		at = put_location(at, entry->location & (event_key(1, 0) - 1));
		at = raw_put_number(at, entry->weight_ns);
	}
	return seal(out, at, RAW_EVENT_TOTALS, time_ns);
}

size_t chunk_run_queue(uint8_t *out, uint64_t time_ns, uint32_t number, uint64_t run_queue_ns)
{
	uint8_t *at = raw_put_number(payload_of(out), number);
	return seal(out, raw_put_number(at, run_queue_ns), RAW_RUN_QUEUE, time_ns);
}

size_t chunk_periods(uint8_t *out, uint64_t time_ns, uint32_t number,
		     const struct raw_periods *periods)
{
	uint8_t *at = raw_put_number(payload_of(out), number);
	at = raw_put_number(at, periods->flat.mean_ns);
	at = raw_put_number(at, periods->flat.longest_ns);
	at = raw_put_number(at, periods->paths.mean_ns);
	at = raw_put_number(at, periods->paths.longest_ns);
	return seal(out, raw_put_number(at, periods->covered_ns), RAW_PERIODS, time_ns);
}

size_t chunk_blocked(uint8_t *out, uint64_t time_ns, uint32_t number, const struct calltree *tree)
{
	uint8_t *at = raw_put_number(payload_of(out), number);
	at = raw_put_number(at, 0); // of flat samples
	return seal(out, put_calltree(at, tree), RAW_BLOCKED, time_ns);
}

size_t chunk_subnormals(uint8_t *out, uint64_t time_ns, uint32_t number, const struct flat *flat)
{
	uint8_t *at = put_flat(raw_put_number(payload_of(out), number), flat);
	at = raw_put_number(at, 0); // of nodes
	return seal(out, at, RAW_SUBNORMALS, time_ns);
}

size_t chunk_usage(uint8_t *out, uint64_t time_ns, const struct raw_usage *usage)
{
	uint8_t *at = raw_put_number(payload_of(out), usage->page_faults);
	at = raw_put_number(at, usage->system_ns);
	at = raw_put_number(at, usage->peak_bytes);
	return seal(out, raw_put_number(at, usage->page_size), RAW_USAGE, time_ns);
}

size_t chunk_end(uint8_t *out, uint64_t time_ns, enum raw_end end, uint32_t detail, uint64_t cpu_ns)
{
	uint8_t *at = raw_put_number(payload_of(out), end);
	at = raw_put_number(at, detail);
	return seal(out, raw_put_number(at, cpu_ns), RAW_END, time_ns);
}
