#include "sigsafe/chunks.h"

#include "sigsafe/encoding.h"
#include "sigsafe/text.h"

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
	memcpy(chunk_payload(out), facts->bytes, facts->size);
	return chunk_seal(out, chunk_payload(out) + facts->size, RAW_PROCESS, time_ns);
}

size_t chunk_module(uint8_t *out, uint64_t time_ns, uint32_t number,
		    const struct module_identity *module)
{
	uint8_t *at = raw_put_number(chunk_payload(out), number);
	at = raw_put_number(at, module->flags);
	at = put_bytes(at, module->path, strlen(module->path));
	at = put_bytes(at, module->build_id, module->build_id_size);
	at = raw_put_number(at, module->file_size);
	at = raw_put_number(at, module->modified_ns);
	return chunk_seal(out, at, RAW_MODULE, time_ns);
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

static uint8_t *put_flat(uint8_t *at, const struct flat *flat)
{
	at = raw_put_number(at, flat->count);
	for (uint32_t i = 0; i < flat->count; i++) {
		at = put_location(at, flat->entries[i].location);
		at = raw_put_number(at, flat->entries[i].weight_ns);
	}
	return at;
}

size_t chunk_event_totals(uint8_t *out, uint64_t time_ns, uint32_t number,
			  const struct thread_event_totals *totals)
{
	uint8_t *at = raw_put_number(chunk_payload(out), number);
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
		at = put_location(at, event_key_location(entry->location));
		at = raw_put_number(at, entry->weight_ns);
	}
	return chunk_seal(out, at, RAW_EVENT_TOTALS, time_ns);
}

size_t chunk_run_queue(uint8_t *out, uint64_t time_ns, uint32_t number, uint64_t run_queue_ns)
{
	uint8_t *at = raw_put_number(chunk_payload(out), number);
	return chunk_seal(out, raw_put_number(at, run_queue_ns), RAW_RUN_QUEUE, time_ns);
}

size_t chunk_periods(uint8_t *out, uint64_t time_ns, uint32_t number,
		     const struct raw_periods *periods)
{
	uint8_t *at = raw_put_number(chunk_payload(out), number);
	at = raw_put_number(at, periods->flat.mean_ns);
	at = raw_put_number(at, periods->flat.longest_ns);
	at = raw_put_number(at, periods->paths.mean_ns);
	at = raw_put_number(at, periods->paths.longest_ns);
	return chunk_seal(out, raw_put_number(at, periods->covered_ns), RAW_PERIODS, time_ns);
}

size_t chunk_blocked(uint8_t *out, uint64_t time_ns, uint32_t number, const struct calltree *tree)
{
	uint8_t *at = raw_put_number(chunk_payload(out), number);
	at = raw_put_number(at, 0); // of flat samples
	return chunk_seal(out, put_calltree(at, tree), RAW_BLOCKED, time_ns);
}

size_t chunk_subnormals(uint8_t *out, uint64_t time_ns, uint32_t number, const struct flat *flat)
{
	uint8_t *at = put_flat(raw_put_number(chunk_payload(out), number), flat);
	at = raw_put_number(at, 0); // of nodes
	return chunk_seal(out, at, RAW_SUBNORMALS, time_ns);
}

size_t chunk_usage(uint8_t *out, uint64_t time_ns, const struct raw_usage *usage)
{
	uint8_t *at = raw_put_number(chunk_payload(out), usage->page_faults);
	at = raw_put_number(at, usage->system_ns);
	at = raw_put_number(at, usage->peak_bytes);
	return chunk_seal(out, raw_put_number(at, usage->page_size), RAW_USAGE, time_ns);
}

size_t chunk_end(uint8_t *out, uint64_t time_ns, enum raw_end end, uint32_t detail, uint64_t cpu_ns)
{
	uint8_t *at = raw_put_number(chunk_payload(out), end);
	at = raw_put_number(at, detail);
	return chunk_seal(out, raw_put_number(at, cpu_ns), RAW_END, time_ns);
}
