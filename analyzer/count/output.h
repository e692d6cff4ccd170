// The counting copies of one module's functions, as they are being written.
#pragma once

#include "base/buffer.h"
#include "count_format.h"
#include "symbols/binary.h"

/** Where a jump goes: to a label in the copies, or with NONE to an address of the module. */
struct target {
	uint32_t label;
	uint64_t address;
};

static inline struct target to_label(uint32_t label)
{
	return (struct target){label, 0};
}

static inline struct target to_address(uint64_t address)
{
	return (struct target){NONE, address};
}

/** Zeroed, it is empty. */
struct output {
	struct buffer code;
	ARRAY(struct count_fixup) fixups;
	ARRAY(struct count_patch) patches;
	ARRAY(struct count_pun) puns;
	ARRAY(uint64_t) stub_pages;
	ARRAY(struct count_origin) origins;

	// The fields below belong to the function that is being written.
	index_list labels;                   // the offset of each label
	ARRAY(struct count_fixup) to_labels; // with labels for targets
};

void output_fini(struct output *out);

/** Make @count labels, and return the first. */
uint32_t output_new_labels(struct output *out, uint32_t count);
void output_set_label(struct output *out, uint32_t label);

/** Fill in the jumps to labels, and forget the labels. */
void output_resolve_labels(struct output *out);

/** Add @patch, with the bytes that it replaces in @binary. */
void output_patch(struct output *out, const struct binary *binary, struct count_patch patch);

void output_word(struct output *out, uint32_t word);

/** Note that the code which starts @back bytes before the end refers to @target. */
void output_refer(struct output *out, enum count_fixup_kind kind, uint32_t back,
		  struct target target);

/** The code that follows stands for the instruction at @address. */
void output_stand_for(struct output *out, uint64_t address);

/** The code that follows is added for counting, before the instruction at @address. */
void output_add_before(struct output *out, uint64_t address);

/** In the code that follows, the stack pointer is @bytes lower than the program has it. */
void output_lower_stack(struct output *out, uint32_t bytes);
