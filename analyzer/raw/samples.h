// The samples of one chunk of a raw file, in one form whichever format they were written in.
//
// Samples refer to locations and to nodes of the call tree by their places in a dictionary. A flush
// uses that of its file. Any other chunk spells its locations out, and gets one of its own.
#pragma once

#include "base/cursor.h"
#include "base/memory.h"
#include "raw_format.h"

// The limit is 18 years. A larger time can only be damage, and could make sums overflow.
#define RAW_MAX_NS (1ull << 59)

/** In a dictionary, this stands for a location whose chunk was damaged. */
#define RAW_LOST_LOCATION UINT64_MAX

struct raw_node {
	uint32_t parent;   // an earlier node, or NONE
	uint32_t location; // NONE if the node's chunk was damaged
};

struct raw_dictionary {
	ARRAY(uint64_t) locations;
	ARRAY(struct raw_node) nodes;
	uint32_t lost_locations;
	uint32_t lost_nodes; // or those whose location is lost, once the file has been read
};

void raw_dictionary_fini(struct raw_dictionary *dictionary);

struct raw_entry {
	uint64_t weight_ns;
	uint32_t location;
};

typedef ARRAY(struct raw_entry) raw_entry_list;

/** A stretch of a thread's time. */
struct raw_slice {
	uint64_t age_ns; // from its beginning to the time of its chunk
	uint64_t length_ns;
	uint64_t cpu_ns;
	uint32_t entries; // how many of the timed entries are its own
};

/** A path that has a weight. */
struct raw_leaf {
	uint64_t weight_ns;
	uint32_t node;
	uint32_t first_ms;
	uint32_t last_ms;
};

struct raw_event_total {
	uint32_t event;
	uint64_t location;
	uint64_t count;
};

struct raw_samples {
	const struct raw_dictionary *dictionary;
	raw_entry_list flat;
	ARRAY(struct raw_slice) slices; // empty if the samples came without their times
	struct raw_entry *timed;        // the slices' entries, in order
	ARRAY(struct raw_leaf) leaves;
	ARRAY(struct raw_event_total) event_totals;

	struct raw_dictionary own_dictionary;
	raw_entry_list own_timed;
	uint8_t *bytes; // the chunk's bytes, if they lie outside the file's window
};

void raw_samples_fini(struct raw_samples *samples);

/** Make @samples empty, with their own dictionary. */
void raw_samples_clear(struct raw_samples *samples);

static inline __attribute__((always_inline)) uint64_t raw_read_location(struct cursor *cursor)
{
	uint32_t module = (uint32_t)cursor_number(cursor, RAW_MAX_MODULES - 1);
	return raw_location(module, cursor_number(cursor, raw_location_address(UINT64_MAX)));
}

// Each of these reads one part of a payload, and sets the cursor's `failed` if that is damaged.

/** Flat entries and nodes with their locations spelt out, and the slices that may follow. */
void raw_parse_spelt_out(struct cursor *cursor, struct raw_samples *samples);
void raw_parse_event_entries(struct cursor *cursor, struct raw_samples *samples);

/** A list of locations, or of nodes. No number may exceed @limit. */
void raw_parse_locations(struct cursor *cursor, struct raw_dictionary *dictionary, uint32_t limit);
void raw_parse_nodes(struct cursor *cursor, struct raw_dictionary *dictionary, uint32_t limit);

/** The start of a flush's samples, which tells how much the @dictionary should have by then. */
void raw_parse_extents(struct cursor *cursor, struct raw_dictionary *dictionary, uint32_t limit);

/** Whether those samples can be parsed. This overwrites @samples. */
bool raw_flush_is_sound(struct cursor cursor, uint32_t limit, struct raw_samples *samples);

/** Count the nodes that are of no use without their location. Call this after the last list. */
void raw_dictionary_close(struct raw_dictionary *dictionary);

/**
 * The samples of a flush. Entries at lost locations are left out. If any node is lost, all paths
 * are, since those that remain would be no fair sample.
 */
void raw_parse_flush(struct cursor *cursor, const struct raw_dictionary *dictionary,
		     struct raw_samples *samples);
