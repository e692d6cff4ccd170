#include "sigsafe/dictionary.h"

#include "sigsafe/encoding.h"

// Paths go out of use sooner than locations do, and the summary does not need them all.
#define MAX_NODES (RAW_MAX_NUMBERED / 2)

#define KEYS_PER_CHUNK 8192

_Static_assert(KEYS_PER_CHUNK * 10 + 64 <= CHUNK_MAX_SIZE, "a list fits into a chunk");
_Static_assert(FLAT_CAPACITY + CALLTREE_CAPACITY < MAX_NODES, "a flush fits into a dictionary");

void dictionary_reset(struct dictionary *dictionary)
{
	numbering_restart(&dictionary->locations);
	numbering_restart(&dictionary->nodes);
	dictionary->locations.base = dictionary->nodes.base = 0;
	dictionary->summary = (struct raw_summary){0};
	dictionary->is_partial = false;
}

static void note(struct dictionary *dictionary, uint64_t location)
{
	if (dictionary->locations.count < RAW_MAX_NUMBERED)
		numbering_add(&dictionary->locations, location);
	else
		dictionary->is_partial = true;
}

void dictionary_note_flat(struct dictionary *dictionary, const struct flat *flat)
{
	for (uint32_t i = 0; i < flat->count; i++)
		note(dictionary, event_key_location(flat->entries[i].location));
}

void dictionary_note_tree(struct dictionary *dictionary, const struct calltree *tree)
{
	for (uint32_t i = 0; i < tree->count; i++)
		note(dictionary, tree->nodes[i].location);
}

static void number_flush(struct dictionary *dictionary, const struct flush *flush)
{
	struct numbering *locations = &dictionary->locations, *nodes = &dictionary->nodes;
	bool is_full =
		locations->count + flush->flat->count + flush->tree->count >= RAW_MAX_NUMBERED;
	if (is_full) {
		numbering_restart(locations);
		dictionary->is_partial = true;
	}
	if (is_full || nodes->count + flush->tree->count > MAX_NODES)
		numbering_restart(nodes);

	numbering_add(locations, flush->thread->start_routine);
	for (uint32_t i = 0; i < flush->flat->count; i++)
		dictionary->flat_numbers[i] =
			numbering_add(locations, flush->flat->entries[i].location);
	for (uint32_t i = 0; i < flush->tree->count; i++) {
		const struct calltree_node *node = &flush->tree->nodes[i];
		uint64_t parent =
			node->parent ? dictionary->node_numbers[node->parent - 1] + 1u : 0;
		dictionary->node_numbers[i] = numbering_add(
			nodes, parent << 16 | numbering_add(locations, node->location));
	}
}

/** Begin a list of the keys that are not yet written, and set *@end to the one after its last. */
static uint8_t *put_list_head(uint8_t *at, const struct numbering *numbering, uint32_t *end)
{
	uint32_t count = numbering->count - numbering->written;
	count = count < KEYS_PER_CHUNK ? count : KEYS_PER_CHUNK;
	*end = numbering->written + count;
	return raw_put_number(raw_put_number(at, numbering->base + numbering->written), count);
}

static void write_locations(struct numbering *locations, struct chunk_sink sink, uint64_t time_ns)
{
	for (uint32_t end; locations->written < locations->count; locations->written = end) {
		uint8_t *out = sink.reserve(time_ns);
		uint8_t *at = put_list_head(chunk_payload(out), locations, &end);
		for (uint32_t number = locations->written; number < end; number++)
			at = put_location(at, locations->keys[number]);
		sink.advance(chunk_seal(out, at, RAW_LOCATIONS, time_ns));
	}
}

static void write_nodes(struct dictionary *dictionary, struct chunk_sink sink, uint64_t time_ns)
{
	struct numbering *nodes = &dictionary->nodes;
	for (uint32_t end; nodes->written < nodes->count; nodes->written = end) {
		uint8_t *out = sink.reserve(time_ns);
		uint8_t *at = put_list_head(chunk_payload(out), nodes, &end);
		at = raw_put_number(at, dictionary->locations.base);
		for (uint32_t number = nodes->written; number < end; number++) {
			uint64_t parent = nodes->keys[number] >> 16;
			at = raw_put_number(at, parent ? number + 1 - parent : 0);
			at = put_pair_of_bytes(at, (uint16_t)nodes->keys[number]);
		}
		sink.advance(chunk_seal(out, at, RAW_NODES, time_ns));
	}
}

void dictionary_repeat_nodes(struct dictionary *dictionary, struct chunk_sink sink,
			     uint64_t time_ns)
{
	dictionary->nodes.written = 0;
	write_nodes(dictionary, sink, time_ns);
}

void dictionary_repeat_locations(struct dictionary *dictionary, struct chunk_sink sink,
				 uint64_t time_ns)
{
	dictionary->locations.written = 0;
	write_locations(&dictionary->locations, sink, time_ns);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

/** The unit for the weights from @entry to @end. Under perf it is the period, as it was @before. */
static uint64_t unit_of(const struct slice_entry *entry, const struct slice_entry *end,
			uint64_t before_ns)
{
	const struct slice_entry *odd = entry;
	while (odd < end && before_ns > RAW_LEAST_UNIT_NS && odd->weight_ns % before_ns == 0)
		odd++;
	if (odd == end)
		return before_ns;
	uint64_t unit_ns = 0;
	for (; entry < end && (!unit_ns || unit_ns > RAW_LEAST_UNIT_NS); entry++)
		unit_ns = common_divisor(entry->weight_ns, unit_ns);
	return unit_ns > RAW_LEAST_UNIT_NS ? unit_ns : RAW_LEAST_UNIT_NS;
}

/** @weight_ns in units. What rounding leaves over goes to the next weight, through @carry_ns. */
static uint64_t in_units(uint64_t weight_ns, uint64_t unit_ns, uint64_t *carry_ns)
{
	if (unit_ns != RAW_LEAST_UNIT_NS)
		return weight_ns == unit_ns ? 1 : weight_ns / unit_ns;
	weight_ns += *carry_ns;
	*carry_ns = weight_ns % RAW_LEAST_UNIT_NS;
	return weight_ns / RAW_LEAST_UNIT_NS;
}

static uint64_t slice_units(uint64_t time_ns)
{
	return (time_ns + RAW_SLICE_UNIT_NS / 2) / RAW_SLICE_UNIT_NS;
}

/** The units from the @age that has been reached to the moment @then_ns. This reaches that. */
static uint64_t step_to(uint64_t *age, uint64_t then_ns, uint64_t now_ns)
{
	uint64_t then = slice_units(now_ns > then_ns ? now_ns - then_ns : 0);
	uint64_t step = then < *age ? *age - then : 0;
	*age -= step;
	return step;
}

static uint8_t *put_slices(uint8_t *at, const struct dictionary *dictionary,
			   const struct slices *slices, uint64_t now_ns)
{
	uint64_t begin_ns = slices->list[0].begin_ns;
	uint64_t age = slice_units(now_ns > begin_ns ? now_ns - begin_ns : 0);
	uint64_t unit_ns = RAW_LEAST_UNIT_NS, carry_ns = RAW_LEAST_UNIT_NS / 2;
	at = raw_put_number(raw_put_number(at, slices->count + 1), age);
	for (uint32_t i = 0; i <= slices->count; i++) {
		const struct slice *slice = &slices->list[i];
		const struct slice_entry *entry = &slices->entries[slice->first_entry];
		const struct slice_entry *end =
			&slices->entries[i < slices->count ? slice[1].first_entry
							   : slices->entry_count];
		at = raw_put_number(at, step_to(&age, slice->begin_ns, now_ns));
		at = raw_put_number(at, step_to(&age, slice->end_ns, now_ns));
		at = raw_put_number(at, slice_units(slice->cpu_ns));
		uint64_t before_ns = unit_ns;
		unit_ns = unit_of(entry, end, before_ns);
		at = raw_put_number(at, (uint64_t)(end - entry) << 1 | (unit_ns != before_ns));
		if (unit_ns != before_ns)
			at = raw_put_number(at, unit_ns);
		for (; entry < end; entry++) {
			uint64_t units = in_units(entry->weight_ns, unit_ns, &carry_ns);
			at = put_pair_of_bytes(
				at, (uint16_t)(dictionary->flat_numbers[entry->index] << 1 |
					       (units != 1)));
			if (units != 1)
				at = raw_put_number(at, units);
		}
	}
	return at;
}

static uint8_t *put_leaves(uint8_t *at, const struct dictionary *dictionary,
			   const struct calltree *tree)
{
	uint32_t count = 0, latest_ms = 0;
	for (const struct calltree_node *node = tree->nodes; node < tree->nodes + tree->count;
	     node++) {
		count += node->weight_ns > 0;
		latest_ms = node->last_ms > latest_ms ? node->last_ms : latest_ms;
	}
	at = raw_put_number(raw_put_number(at, count), latest_ms);
	uint64_t carry_ns = RAW_LEAST_UNIT_NS / 2;
	for (uint32_t i = 0; i < tree->count; i++) {
		const struct calltree_node *node = &tree->nodes[i];
		if (!node->weight_ns)
			continue;
		at = put_pair_of_bytes(at, dictionary->node_numbers[i]);
		at = raw_put_number(at, in_units(node->weight_ns, RAW_LEAST_UNIT_NS, &carry_ns));
		at = raw_put_number(at, latest_ms - node->last_ms);
		at = raw_put_number(at, node->last_ms - node->first_ms);
	}
	return at;
}

static uint8_t *put_thread_state(uint8_t *at, const struct thread_state *thread)
{
	const uint64_t numbers[] = {
		thread->number,    thread->tid,      thread->flags,
		thread->source,    thread->obstacle, thread->obstacle_errno,
		thread->start_ns,  thread->cpu_ns,   thread->early_ns,
		thread->system_ns, thread->lost_ns,  thread->samples,
		thread->paused_ns,
	};
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		at = raw_put_number(at, numbers[i]);
	at = put_location(at, thread->start_routine);
	return put_bytes(at, thread->affinity, thread->affinity_size);
}

static void add_to_summary(struct raw_summary *summary, struct thread_state *thread)
{
	if (!summary->threads || thread->start_ns < summary->thread_start_ns)
		summary->thread_start_ns = thread->start_ns;
	if (thread->cpu_ns > summary->longest_thread_ns)
		summary->longest_thread_ns = thread->cpu_ns;
	summary->threads += !thread->written.exists;
	summary->cpu_ns += thread->cpu_ns - thread->written.cpu_ns;
	summary->samples += thread->samples - thread->written.samples;
	summary->paused_ns = thread->paused_ns;
	thread->written = (struct written_totals){
		.exists = true, .cpu_ns = thread->cpu_ns, .samples = thread->samples};
}

void dictionary_write_flush(struct dictionary *dictionary, struct chunk_sink sink, uint64_t time_ns,
			    const struct flush *flush)
{
	number_flush(dictionary, flush);
	write_locations(&dictionary->locations, sink, time_ns);
	write_nodes(dictionary, sink, time_ns);

	uint8_t *out = sink.reserve(time_ns);
	uint8_t *at = put_thread_state(chunk_payload(out), flush->thread);
	at = raw_put_number(at, dictionary->locations.base);
	at = raw_put_number(at, dictionary->locations.count);
	at = raw_put_number(at, dictionary->nodes.base);
	at = raw_put_number(at, dictionary->nodes.count);
	at = put_slices(at, dictionary, flush->slices, time_ns);
	at = put_leaves(at, dictionary, flush->tree);
	sink.advance(chunk_seal(out, at, RAW_FLUSH, time_ns));
	add_to_summary(&dictionary->summary, flush->thread);
}

void dictionary_write_summary(const struct dictionary *dictionary, struct chunk_sink sink,
			      uint64_t time_ns, uint64_t first_ns, uint64_t tail_offset)
{
	if (dictionary->is_partial)
		return;
	struct raw_summary summary = dictionary->summary;
	summary.first_ns = first_ns;
	summary.tail_offset = tail_offset;
	uint8_t *out = sink.reserve(time_ns);
	memcpy(chunk_payload(out), &summary, sizeof summary);
	sink.advance(chunk_seal(out, chunk_payload(out) + sizeof summary, RAW_SUMMARY, time_ns));
}
