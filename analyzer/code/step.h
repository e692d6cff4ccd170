// What one instruction reads and writes, as far as following values through a loop needs it.
#pragma once

#include "code/listing.h"

// A location is a floating-point register, an integer register, or a place in memory whose address
// stays the same throughout the loop. Those places are numbered as they are met.
enum {
	FIRST_INTEGER_LOCATION = 32,
	FIRST_MEMORY_LOCATION = 64,
	NOWHERE = 255,
};

/** What an instruction does to one of its inputs. A plain copy has none of these bits. */
enum operation {
	OPERATION_ADD = 1 << 0,
	OPERATION_MULTIPLY = 1 << 1,
	OPERATION_MINIMUM = 1 << 2,
	OPERATION_MAXIMUM = 1 << 3,
	OPERATION_FUNCTION = 1 << 4, // a root, a call, or dividing by it
	OPERATION_OTHER = 1 << 5,
};

#define MOST_INPUTS 4

struct step {
	struct step_input {
		uint8_t location;
		uint8_t operation;
	} inputs[MOST_INPUTS];
	uint8_t input_count;
	uint8_t targets[2]; // or NOWHERE
	uint8_t address[2]; // the registers that give the address in an array, or NOWHERE
	uint8_t stepped;    // the address register that AArch64 advances as well, or NOWHERE
	bool loads;         // from an array
	bool stores;        // anywhere but in the stack frame
	bool compares;
	bool calls; // The second target is its integer result, which the inputs say nothing about.
};

struct step_reader {
	bool is_aarch64;
	uint64_t changing;      // a bit for each register that the loop writes
	struct interner places; // of memory, by their operands
	bool has_failed;        // An instruction was not understood, or there are too many places.
};

/** Read @instruction, which calls @callee or NULL. */
struct step step_read(struct step_reader *reader, const struct instruction *instruction,
		      const char *callee);
