// What kinds of instruction some code runs.
//
// Samples land some way after the instruction that was slow, but every instruction of a basic block
// runs equally often. So each instruction is given an equal share of its block's time, and a mix
// sums those shares by kind of instruction.
#pragma once

/** The kinds of instruction, in the order of their columns in profile.db. */
enum mix_part {
	MIX_ALL,
	// Each floating-point arithmetic instruction is in exactly one of these widths.
	MIX_SCALAR,
	MIX_128,
	MIX_256,
	MIX_512,
	MIX_NEON,
	MIX_SVE,
	// Some arithmetic instructions are also in one of these two.
	MIX_FMA,
	MIX_DIVIDE, // a divide or a square root
	MIX_GATHER, // a load, of any type
	MIX_STACK,  // a load or store at a fixed place in the stack frame, as a spill is
	MIX_PARTS,
};

/** Code that was not disassembled has a zeroed mix. */
struct mix {
	double ns[MIX_PARTS];
};

static inline void mix_add(struct mix *sum, const struct mix *mix, double factor)
{
	for (int part = 0; part < MIX_PARTS; part++)
		sum->ns[part] += factor * mix->ns[part];
}

static inline double mix_arithmetic_ns(const struct mix *mix)
{
	double sum = 0;
	for (int part = MIX_SCALAR; part <= MIX_SVE; part++)
		sum += mix->ns[part];
	return sum;
}
