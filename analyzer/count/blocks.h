// A function's basic blocks, as counting sees them.
//
// The original code stays in place, and control can enter it at any time: by a call, a return, a
// jump table or an exception. So one instruction of a block, its probe, is patched to lead into the
// copy, where control then stays until the next call. A block without a probe may run unseen in the
// original, and how often it did has to follow from the probes after it.
#pragma once

#include "code/flow.h"
#include "code/hot.h"
#include "count/arch/machine.h"

/** The two edges out of a block. */
enum edge {
	EDGE_NEXT,
	EDGE_TAKEN,
	EDGES,
};

/** What shows that control may come to an instruction from elsewhere. Later ones are surer. */
enum entry {
	ENTRY_NONE,
	ENTRY_POINTER, // The address is kept or formed somewhere, as that of data could be too.
	ENTRY_JUMP,    // A jump, a call, a jump table or an exception leads to it.
};

enum probe_kind {
	PROBE_NONE,
	PROBE_JUMP,       // The instruction has room for a jump to the copy.
	PROBE_CALL,       // The probe is a call, led through a counter on the way to its callee.
	PROBE_SHORT_JUMP, // The probe is a short jump to a relay; see short_probes.h.
	PROBE_PUN,        // The probe is only the start of a jump; see short_probes.h.
};

struct probe {
	enum probe_kind kind;
	uint32_t op;
	uint64_t relay; // of a short jump
	uint32_t pun;   // an index of the output's puns
};

struct counted_block {
	bool has_edge[EDGES];
	uint32_t to[EDGES];   // a block; NONE if that edge is not there, or leaves the function
	bool is_code;         // Something shows that it may run. Else it is padding or may be data.
	bool is_entry;        // Control may come to it from outside the function's own edges.
	bool is_return_site;  // The block follows a call, which returns to the original.
	bool ends_in_place;   // The block ends in a call or a trap, which runs in the original.
	bool is_copied_whole; // The copy has all of it, and not only what follows the probe.
	bool reads_flags;     // The block may read flags that an earlier block set.
	struct probe probe;
	uint32_t map; // for the addresses that it uses, or NONE

	// The fields below are set as the copy is written.
	uint32_t
		first_counter; // Passes through its whole copy are the sum of `counters` from here.
	uint32_t counters;
	uint32_t counted_op;           // the instruction before which those are incremented
	uint32_t probe_counter;        // for passes through the probe
	uint32_t missing_counter;      // for the processes in which its pun is not installed
	uint32_t traffic_counters;     // the first of TRAFFIC_COUNTERS, if it has a map
	uint32_t chunk_shift;          // as in struct marking
	uint32_t edge_counters[EDGES]; // for the edges into a loop, else NONE
};

struct counted_function {
	const struct hot_function *hot;
	const struct machine *machine;
	const char *refusal; // why it is not counted, or NULL
	struct op *ops;
	enum entry *entries; // by instruction
	bool has_indirect_jump;
	bool may_have_cases; // The function has an indirect jump, or is a cold part that one may
			     // reach.
	bool has_unknown_entries; // Some of its code is reached in a way that was not found.
	bool probes_every_op;     // Every instruction is patched, so no jump table is read.
	uint32_t cache_chunks;    // the capacity of the cache that its traffic is modelled with
	struct flow flow;
	struct counted_block *blocks;
	// With probes_every_op, each instruction has a counter from here on, for jumps to
	// mid-block.
	uint32_t first_side_counter;
};

typedef ARRAY(struct counted_function *) counted_function_list;

/** Describe the instructions of @hot, which lies in @module. This may set the refusal. */
void counted_function_init(struct counted_function *function, const struct hot_function *hot,
			   const struct resolver_module *module);
void counted_function_fini(struct counted_function *function);

/** Note that control may come to @address. False if none of @function's instructions starts there.
 */
bool counted_function_add_entry(struct counted_function *function, uint64_t address,
				enum entry entry);

/**
 * Once all entries are added, cut the code into blocks, and find those that are code. The samples
 * in @resolver help with that. This may set the refusal.
 */
void counted_function_cut(struct counted_function *function, const struct resolver *resolver);

/** What a count may change just before @op, which is in @block. */
struct scratch block_scratch(const struct counted_function *function, uint32_t block, uint32_t op);

/** Whether control goes along @edge of @block without leaving the code that it is in. */
static inline bool block_has_plain_edge(const struct counted_block *block, enum edge edge)
{
	return block->has_edge[edge] && !block->ends_in_place;
}
