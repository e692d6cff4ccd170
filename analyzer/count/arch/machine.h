// What counting needs to know of a processor: the work of each instruction, and how to copy it.
#pragma once

#include "code/listing.h"
#include "count/output.h"
#include "symbols/binary.h"

/** What one run of an instruction does. */
struct op_work {
	uint16_t flops;
	uint16_t loaded; // bytes
	uint16_t stored;
	bool is_scalable;   // The three counts above are for each 16 bytes of an SVE register.
	bool is_masked;     // some lanes may be switched off
	bool moves_more;    // a number of bytes that only the registers tell
	bool flops_unknown; // The instruction may do flops that `flops` leaves out.
};

struct op_work x86_work(const struct instruction *instruction);
struct op_work aarch64_work(const struct instruction *instruction);

enum op_role {
	OP_PLAIN,
	OP_LANDING,  // indirect jumps check for it, so it is copied but never patched
	OP_IN_PLACE, // a call or a trap, which must run at its own address
	OP_UNFIT,    // The instruction cannot be copied safely.
};

/** What an instruction does with the flags that an increment changes. */
enum flag_use {
	FLAGS_READ, // An instruction that is not known is taken to read them.
	FLAGS_NOT_READ,
	FLAGS_OVERWRITTEN, // The instruction sets all flags, and reads none.
};

/** An instruction, with its bytes. */
struct op {
	const struct instruction *listed;
	const uint8_t *bytes;
	uint32_t size;

	// machine.describe() fills in the fields below.
	struct op_work work;
	enum op_role role;
	bool is_direct_call; // A patch can lead such a call elsewhere.
	enum flag_use flags;
	uint32_t dead_register; // one that it overwrites and does not read; or NONE
	uint64_t reference;  // an address that it forms or uses, other than to jump; or NO_TARGET
	bool uses_reference; // The instruction loads or stores at the address that it refers to.
};

/** What the code for a count may change, at the place where it stands. */
struct scratch {
	bool has_flags;
	uint32_t dead_register; // or NONE
};

/** A block's counters of traffic, in order. traffic.h has the model. */
enum traffic_counter {
	TRAFFIC_FETCHED,  // chunks that came from memory
	TRAFFIC_DIRTIED,  // chunks that will be written back to it
	TRAFFIC_ADVANCED, // chunks that the block's streams moved on to
	TRAFFIC_COUNTERS,
};

/** Where the address of one instruction is noted. */
struct marking {
	uint32_t map;
	uint32_t chunk_shift; // The block's chunks are 2 to this power times the smallest.
	uint32_t capacity;    // of the modelled cache, in the smallest chunks; below 4096
	uint32_t counters;    // the first of TRAFFIC_COUNTERS
	uint32_t last_chunk;  // a counter that holds its stream's last chunk; or NONE
};

typedef void target_visitor(uint64_t source, uint64_t target, void *argument);

struct machine {
	uint32_t patch_size;
	bool has_fixed_size; // Every instruction has room for a patch.
	bool counts_without_flags;
	void (*describe)(struct op *op);

	/**
	 * Visit whatever may be a direct jump or call in @size bytes at @address. Some are not.
	 * Jumps that are too short to be told from other bytes are left out.
	 */
	void (*find_jumps)(const uint8_t *bytes, uint64_t address, uint64_t size,
			   target_visitor *visit, void *argument);

	// The functions below append code, which keeps every register and flag not given as
	// scratch.
	void (*copy)(struct output *out, const struct op *op);
	void (*jump)(struct output *out, struct target target);
	void (*branch)(struct output *out, const struct op *op, struct target target);
	void (*align)(struct output *out);
	void (*count)(struct output *out, uint32_t counter, struct scratch scratch);

	/** Count with the flags as scratch. Every 256th time go to @label, where carry() must be.
	 */
	void (*count_and_sample)(struct output *out, uint32_t counter, uint32_t label);
	void (*carry)(struct output *out, uint32_t counter);

	/** Note the address that @op is about to use, if it has a plain one off the stack. */
	void (*mark_address)(struct output *out, const struct op *op,
			     const struct marking *marking);
};

extern const struct machine x86_machine, aarch64_machine;
