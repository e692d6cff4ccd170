// Reading objdump's listing of x86-64 code, in Intel's syntax, or of AArch64 code.
#pragma once

#include "base/interner.h"
#include "code/instruction_words.h"
#include "profile/mix.h"

/** How an instruction passes control on. */
enum control {
	CONTROL_NEXT,
	CONTROL_PADDING,
	CONTROL_CALL,
	CONTROL_BRANCH, // a conditional jump
	CONTROL_JUMP,
	CONTROL_INDIRECT,
	CONTROL_STOP,
};

#define NO_TARGET UINT64_MAX

struct instruction {
	uint64_t address;
	uint64_t target;
	enum control control;
	unsigned parts;   // a bit for each mix_part
	const char *text; // without its address, whose targets are those of the listing
};

static inline bool control_has_target(enum control control)
{
	return control == CONTROL_BRANCH || control == CONTROL_JUMP;
}

static inline bool control_falls_through(enum control control)
{
	return control != CONTROL_JUMP && control != CONTROL_INDIRECT && control != CONTROL_STOP;
}

typedef ARRAY(struct instruction) instruction_list;

/** Classify an instruction by its @text in the listing. @machine is EM_X86_64 or EM_AARCH64. */
struct instruction instruction_parse(int machine, const char *text);

/** Whether objdump could not decode @instruction. */
bool instruction_is_unknown(const struct instruction *instruction);

/** Append the instructions of @listing, by rising address, with their texts in @texts. */
void listing_parse(int machine, const char *listing, struct interner *texts,
		   instruction_list *instructions);
