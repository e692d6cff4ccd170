#include "raw/samples.h"

// A longer time in a slice can only be damage.
#define MAX_SLICE_UNITS (1ull << 40)

void raw_dictionary_fini(struct raw_dictionary *dictionary)
{
	free(dictionary->locations.items);
	free(dictionary->nodes.items);
}

void raw_samples_fini(struct raw_samples *samples)
{
	free(samples->flat.items);
	free(samples->slices.items);
	free(samples->leaves.items);
	free(samples->event_totals.items);
	raw_dictionary_fini(&samples->own_dictionary);
	free(samples->own_timed.items);
	free(samples->bytes);
}

void raw_samples_clear(struct raw_samples *samples)
{
	samples->dictionary = &samples->own_dictionary;
	samples->own_dictionary.locations.count = samples->own_dictionary.nodes.count = 0;
	samples->flat.count = samples->slices.count = samples->leaves.count = 0;
	samples->event_totals.count = samples->own_timed.count = 0;
}

static inline uint64_t read_slice_ns(struct cursor *cursor)
{
	return cursor_number(cursor, MAX_SLICE_UNITS) * RAW_SLICE_UNIT_NS;
}

/** Damage to the slices of format 1 costs only the timeline. */
static void parse_old_slices(struct cursor cursor, struct raw_samples *samples)
{
	while (cursor.left) {
		struct raw_slice slice = {.age_ns = read_slice_ns(&cursor)};
		slice.length_ns = read_slice_ns(&cursor);
		slice.cpu_ns = read_slice_ns(&cursor);
		slice.entries =
			(uint32_t)cursor_number(&cursor, samples->flat.count ? cursor.left : 0);
		ARRAY_PUSH(&samples->slices, slice);
		for (uint32_t i = 0; i < slice.entries && !cursor.failed; i++) {
			uint32_t location =
				(uint32_t)cursor_number(&cursor, samples->flat.count - 1);
			ARRAY_PUSH(&samples->own_timed,
				   (struct raw_entry){read_slice_ns(&cursor), location});
		}
	}
	samples->slices.count *= !cursor.failed;
	samples->timed = samples->own_timed.items;
}

void raw_parse_spelt_out(struct cursor *given, struct raw_samples *samples)
{
	// A local copy of the cursor can stay in registers.
	struct cursor cursor = *given;
	struct raw_dictionary *own = &samples->own_dictionary;
	uint32_t entries = (uint32_t)cursor_number(&cursor, cursor.left);
	ARRAY_EXTEND(&samples->flat, entries);
	ARRAY_EXTEND(&own->locations, entries);
	for (uint32_t i = 0; i < entries; i++) {
		own->locations.items[i] = raw_read_location(&cursor);
		samples->flat.items[i] = (struct raw_entry){cursor_number(&cursor, RAW_MAX_NS), i};
	}
	uint32_t nodes = (uint32_t)cursor_number(&cursor, cursor.left);
	ARRAY_EXTEND(&own->nodes, nodes);
	ARRAY_EXTEND(&own->locations, entries + nodes);
	for (uint32_t i = 0; i < nodes; i++) {
		uint32_t back = (uint32_t)cursor_number(&cursor, i + 1);
		cursor.failed |= back == 0;
		// For a root, the parent comes out as NONE.
		own->nodes.items[i] = (struct raw_node){i - back, entries + i};
		own->locations.items[entries + i] = raw_read_location(&cursor);
		struct raw_leaf leaf = {cursor_number(&cursor, RAW_MAX_NS), .node = i};
		if (!leaf.weight_ns)
			continue;
		leaf.first_ms = (uint32_t)cursor_number(&cursor, UINT32_MAX);
		leaf.last_ms = leaf.first_ms + (uint32_t)cursor_number(&cursor, UINT32_MAX);
		ARRAY_PUSH(&samples->leaves, leaf);
	}
	*given = cursor;
	parse_old_slices(cursor_bytes(&cursor), samples);
}

void raw_parse_event_entries(struct cursor *cursor, struct raw_samples *samples)
{
	for (uint64_t left = cursor_number(cursor, cursor->left); left && !cursor->failed; left--) {
		struct raw_event_total entry = {
			.event = (uint32_t)cursor_number(cursor, RAW_MAX_EVENTS - 1)};
		entry.location = raw_read_location(cursor);
		entry.count = cursor_number(cursor, RAW_MAX_NS);
		ARRAY_PUSH(&samples->event_totals, entry);
	}
}

static inline uint32_t read_pair_of_bytes(struct cursor *cursor)
{
	uint16_t value;
	if (__builtin_expect(cursor->left < sizeof value, false)) {
		*cursor = (struct cursor){cursor->at, .failed = true};
		return 0;
	}
	memcpy(&value, cursor->at, sizeof value);
	cursor->at += sizeof value;
	cursor->left -= sizeof value;
	return value;
}

/** Some numbers of a dictionary. */
struct extent {
	uint32_t first;
	uint32_t count;
};

static inline struct extent read_extent(struct cursor *cursor, uint32_t limit)
{
	struct extent extent = {.first = (uint32_t)cursor_number(cursor, limit)};
	uint32_t room = limit - extent.first;
	extent.count =
		(uint32_t)cursor_number(cursor, room < RAW_MAX_NUMBERED ? room : RAW_MAX_NUMBERED);
	return extent;
}

/** Make @dictionary reach these numbers. What it gains is lost, until a list tells of it. */
static void expect(struct raw_dictionary *dictionary, uint32_t locations, uint32_t nodes)
{
	uint32_t known = dictionary->locations.count;
	ARRAY_EXTEND(&dictionary->locations, locations);
	dictionary->lost_locations += dictionary->locations.count - known;
	for (uint32_t number = known; number < locations; number++)
		dictionary->locations.items[number] = RAW_LOST_LOCATION;

	known = dictionary->nodes.count;
	ARRAY_EXTEND(&dictionary->nodes, nodes);
	dictionary->lost_nodes += dictionary->nodes.count - known;
	for (uint32_t number = known; number < nodes; number++)
		dictionary->nodes.items[number] = (struct raw_node){NONE, NONE};
}

void raw_parse_locations(struct cursor *given, struct raw_dictionary *dictionary, uint32_t limit)
{
	struct cursor cursor = *given;
	struct extent list = read_extent(&cursor, limit);
	expect(dictionary, list.first + list.count, 0);
	uint32_t lost = dictionary->lost_locations;
	for (uint32_t number = list.first; lost && number < list.first + list.count; number++) {
		uint64_t location = raw_read_location(&cursor);
		if (cursor.failed)
			break;
		lost -= dictionary->locations.items[number] == RAW_LOST_LOCATION;
		dictionary->locations.items[number] = location;
	}
	dictionary->lost_locations = lost;
	*given = cursor;
}

void raw_parse_nodes(struct cursor *given, struct raw_dictionary *dictionary, uint32_t limit)
{
	struct cursor cursor = *given;
	struct extent list = read_extent(&cursor, limit);
	uint32_t first_location = (uint32_t)cursor_number(&cursor, limit);
	expect(dictionary, 0, list.first + list.count);
	uint32_t lost = dictionary->lost_nodes;
	for (uint32_t number = list.first; lost && number < list.first + list.count; number++) {
		uint32_t back = (uint32_t)cursor_number(&cursor, number);
		struct raw_node node = {back ? number - back : NONE,
					first_location + read_pair_of_bytes(&cursor)};
		if (cursor.failed)
			break;
		lost -= dictionary->nodes.items[number].location == NONE;
		dictionary->nodes.items[number] = node;
	}
	dictionary->lost_nodes = lost;
	*given = cursor;
}

void raw_parse_extents(struct cursor *cursor, struct raw_dictionary *dictionary, uint32_t limit)
{
	struct extent locations = read_extent(cursor, limit), nodes = read_extent(cursor, limit);
	if (!cursor->failed)
		expect(dictionary, locations.first + locations.count, nodes.first + nodes.count);
}

void raw_dictionary_close(struct raw_dictionary *dictionary)
{
	dictionary->lost_nodes = 0;
	ARRAY_EACH(node, &dictionary->nodes)
		dictionary->lost_nodes +=
			node->location >= dictionary->locations.count ||
			(dictionary->lost_locations &&
			 dictionary->locations.items[node->location] == RAW_LOST_LOCATION);
}

static inline __attribute__((always_inline)) void
parse_entries(struct cursor *cursor, struct extent locations, uint64_t unit_ns,
	      struct raw_entry *entries, uint32_t count)
{
	uint64_t most_units = RAW_MAX_NS / unit_ns;
	uint32_t highest = 0;
	for (struct raw_entry *entry = entries; entry < entries + count; entry++) {
		uint32_t pair = read_pair_of_bytes(cursor), number = pair >> 1;
		highest = number > highest ? number : highest;
		entry->location = locations.first + number;
		entry->weight_ns = pair & 1 ? cursor_number(cursor, most_units) * unit_ns : unit_ns;
	}
	cursor->failed |= count && highest >= locations.count;
}

static inline __attribute__((always_inline)) void
parse_slices(struct cursor *cursor, struct extent locations, struct raw_samples *samples)
{
	uint64_t left = cursor_number(cursor, cursor->left);
	uint64_t age_ns = read_slice_ns(cursor), unit_ns = RAW_LEAST_UNIT_NS;
	for (; left && !cursor->failed; left--) {
		uint64_t gap_ns = read_slice_ns(cursor);
		struct raw_slice slice = {.age_ns = age_ns - gap_ns,
					  .length_ns = read_slice_ns(cursor)};
		slice.cpu_ns = read_slice_ns(cursor);
		uint64_t twice_entries = cursor_number(cursor, cursor->left);
		if (twice_entries & 1)
			unit_ns = cursor_number(cursor, RAW_MAX_NS);
		cursor->failed |= gap_ns + slice.length_ns > age_ns || !unit_ns;
		if (cursor->failed)
			return;
		age_ns -= gap_ns + slice.length_ns;
		slice.entries = (uint32_t)(twice_entries >> 1);
		ARRAY_PUSH(&samples->slices, slice);
		uint32_t first = samples->flat.count;
		ARRAY_EXTEND(&samples->flat, first + slice.entries);
		if (slice.entries)
			parse_entries(cursor, locations, unit_ns, samples->flat.items + first,
				      slice.entries);
	}
}

static inline __attribute__((always_inline)) void
parse_leaves(struct cursor *cursor, struct extent nodes, struct raw_samples *samples)
{
	uint32_t count = (uint32_t)cursor_number(cursor, cursor->left), kept = 0;
	uint32_t latest_ms = (uint32_t)cursor_number(cursor, UINT32_MAX);
	ARRAY_EXTEND(&samples->leaves, count);
	for (uint32_t i = 0; i < count; i++) {
		struct raw_leaf *leaf = &samples->leaves.items[kept];
		uint32_t number = read_pair_of_bytes(cursor);
		cursor->failed |= number >= nodes.count;
		leaf->node = nodes.first + number;
		leaf->weight_ns =
			cursor_number(cursor, RAW_MAX_NS / RAW_LEAST_UNIT_NS) * RAW_LEAST_UNIT_NS;
		leaf->last_ms = latest_ms - (uint32_t)cursor_number(cursor, latest_ms);
		leaf->first_ms = leaf->last_ms - (uint32_t)cursor_number(cursor, UINT32_MAX);
		kept += leaf->weight_ns > 0;
	}
	samples->leaves.count = kept;
}

bool raw_flush_is_sound(struct cursor cursor, uint32_t limit, struct raw_samples *samples)
{
	raw_samples_clear(samples);
	struct extent locations = read_extent(&cursor, limit), nodes = read_extent(&cursor, limit);
	parse_slices(&cursor, locations, samples);
	parse_leaves(&cursor, nodes, samples);
	return !cursor.failed;
}

static void leave_out_lost_entries(struct raw_samples *samples)
{
	uint32_t kept = 0, next = 0;
	ARRAY_EACH(slice, &samples->slices) {
		for (uint32_t end = next + slice->entries; next < end; next++) {
			struct raw_entry entry = samples->flat.items[next];
			if (samples->dictionary->locations.items[entry.location] ==
			    RAW_LOST_LOCATION)
				slice->entries--;
			else
				samples->flat.items[kept++] = entry;
		}
	}
	samples->flat.count = kept;
}

void raw_parse_flush(struct cursor *given, const struct raw_dictionary *dictionary,
		     struct raw_samples *samples)
{
	struct cursor cursor = *given;
	samples->dictionary = dictionary;
	struct extent locations = read_extent(&cursor, dictionary->locations.count);
	struct extent nodes = read_extent(&cursor, dictionary->nodes.count);
	parse_slices(&cursor, locations, samples);
	samples->timed = samples->flat.items;
	if (!dictionary->lost_nodes)
		parse_leaves(&cursor, nodes, samples);
	if (dictionary->lost_locations && !cursor.failed)
		leave_out_lost_entries(samples);
	*given = cursor;
}
