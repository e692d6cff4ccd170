// Writing the threads' samples in terms of one dictionary for the whole process.
//
// The threads of a process run the same code, and each runs it again and again. So a file spells
// out each location and each node of the call tree once, and its samples give only their numbers.
// A chunk comes after all that it refers to, so a file may end anywhere. A full dictionary starts
// again, and so its memory is bounded.
//
// The dictionary also keeps the totals for the summary; see struct raw_summary.
#pragma once

#include "sigsafe/chunks.h"
#include "sigsafe/numbering.h"

/** Zeroed, it is empty. */
struct dictionary {
	struct raw_summary summary;
	bool is_partial;                          // The file has locations that `locations` lacks.
	uint16_t flat_numbers[FLAT_CAPACITY];     // of the flush in hand, by entry
	uint16_t node_numbers[CALLTREE_CAPACITY]; // likewise, by node
	struct numbering locations;
	struct numbering
		nodes; // A key is 1 + its parent's number or 0, above its location's number.
};

/** Where chunks go. Each is encoded in the room that `reserve` gives, and then added. */
struct chunk_sink {
	uint8_t *(*reserve)(uint64_t time_ns);
	void (*advance)(size_t size);
};

/** What a thread has sampled since its last flush. */
struct flush {
	struct thread_state *thread;
	const struct flat *flat;
	const struct slices *slices; // They hold all of the weight in `flat`.
	const struct calltree *tree;
};

/** Make @dictionary empty, for a new file. */
void dictionary_reset(struct dictionary *dictionary);

/** Write the chunk of @flush, after the locations and nodes that are new in it. */
void dictionary_write_flush(struct dictionary *dictionary, struct chunk_sink sink, uint64_t time_ns,
			    const struct flush *flush);

/** Note the locations of a chunk that spells them out itself, since a summary vouches for all. */
void dictionary_note_flat(struct dictionary *dictionary, const struct flat *flat);
void dictionary_note_tree(struct dictionary *dictionary, const struct calltree *tree);

/** Write all the nodes again, or all the locations. */
void dictionary_repeat_nodes(struct dictionary *dictionary, struct chunk_sink sink,
			     uint64_t time_ns);
void dictionary_repeat_locations(struct dictionary *dictionary, struct chunk_sink sink,
				 uint64_t time_ns);

/** Write the summary of a file that began at @first_ns, if the dictionary has all locations. */
void dictionary_write_summary(const struct dictionary *dictionary, struct chunk_sink sink,
			      uint64_t time_ns, uint64_t first_ns, uint64_t tail_offset);
