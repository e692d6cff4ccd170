#include "code/traits.h"

#include "base/text.h"

#include <ctype.h>
#include <dwarf.h>

#define REGISTERS 32
#define ARITHMETIC                                                                                 \
	(1u << MIX_SCALAR | 1u << MIX_128 | 1u << MIX_256 | 1u << MIX_512 | 1u << MIX_NEON |       \
	 1u << MIX_SVE)

// Without optimisation, at least this share of the instructions load or store a variable.
#define UNOPTIMISED_STACK_SHARE 0.25

/** The number of the floating-point register that @operand is, or -1. */
static int register_of(const char *operand)
{
	operand += strspn(operand, " ");
	size_t letters =
		starts_with_any(operand, "xmm ymm zmm") ? 3 : *operand && strchr("sdqvz", *operand);
	return letters && isdigit((unsigned char)operand[letters])
		       ? (int)(strtoul(operand + letters, NULL, 10) % REGISTERS)
		       : -1;
}

/** Whether some register ends a pass through @block as the result of arithmetic on its first value.
 */
static bool carries_value(const struct flow *flow, const struct block *block)
{
	// For each register, those whose first values have gone into it, and through arithmetic.
	uint32_t sources[REGISTERS], computed[REGISTERS] = {0};
	for (int i = 0; i < REGISTERS; i++)
		sources[i] = 1u << i;
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct instruction *instruction = &flow->instructions[i];
		struct words words = x86_words(instruction->text);
		int target = register_of(words.operands), count = 0;
		if (target < 0 || strstr(words.mnemonic, "comi") ||
		    starts_with_any(words.mnemonic, "st fcmp"))
			continue;
		uint32_t from = 0, through = 0;
		for (const char *comma = words.operands; (comma = strchr(comma + 1, ','));
		     count++) {
			int source = register_of(comma + 1);
			from |= source < 0 ? 0 : sources[source];
			through |= source < 0 ? 0 : computed[source];
		}
		bool is_arithmetic = instruction->parts & ARITHMETIC;
		bool reads_target =
			is_arithmetic && !strstr(words.mnemonic, "sqrt") &&
			(count == 1 || (count == 2 && instruction->parts & 1u << MIX_FMA));
		// AVX's conversions and roots take their upper lanes from a register, which means
		// nothing.
		bool starts_anew = strstr(words.mnemonic, "xor") || strstr(words.mnemonic, "cvtsi");
		sources[target] = starts_anew ? 0 : from | (reads_target ? sources[target] : 0);
		computed[target] = starts_anew ? 0 : is_arithmetic ? sources[target] : through;
	}
	for (int i = 0; i < REGISTERS; i++)
		if (computed[i] & 1u << i)
			return true;
	return false;
}

void traits_read(const struct hot_nest *hot, uint32_t loop, struct code_traits *traits)
{
	const struct flow *flow = hot->flow;
	bool has_legacy = false, has_newer = false;
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct instruction *instruction = &flow->instructions[i];
		uint32_t index = flow->block_of[i], header = flow_loop_of(flow, index);
		has_newer |= *instruction->text == 'v';
		if (!hot->block_ns[index] || (loop != NONE && hot->nest->loop_of[i] != loop))
			continue;
		struct words words = words_of(instruction->text);
		has_legacy |= instruction->parts & ARITHMETIC && strstr(words.operands, "xmm");
		if (loop == NONE || header == NONE)
			continue;
		traits->takes_extreme |=
			instruction->parts & ARITHMETIC &&
			(strstr(words.mnemonic, "min") || strstr(words.mnemonic, "max"));
		traits->branches |=
			header != index || strstr(words.mnemonic, "comi") ||
			starts_with_any(words.mnemonic, "fcmp fcsel cmplt cmple cmpn vcmp") ||
			(instruction->control == CONTROL_BRANCH && !flow_is_exit(flow, index));
		if (header == index &&
		    instruction->target ==
			    flow->instructions[flow->blocks.items[index].first].address)
			traits->carries_value |= carries_value(flow, &flow->blocks.items[index]);
	}
	traits->is_legacy = has_legacy && !has_newer;
}

/** Optimised code that spills as much has run out of registers, so it uses the last ones too. */
static bool uses_last_registers(const char *text)
{
	static const char *const names[] = {"r13", "r14", "xmm14", "xmm15",
					    "x21", "x22", "d8,",   "d9,"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *at = strstr(text, names[i]);
		if (at && at > text && !isalnum((unsigned char)at[-1]))
			return true;
	}
	return false;
}

bool traits_show_no_optimisation(const struct hot_nest *hot)
{
	Dwarf_Die *die = &hot->places->scopes.items[0].die;
	const struct flow *flow = hot->flow;
	uint32_t timed = 0, on_stack = 0;
	// LLVM describes a function's calls only if it optimises it. gcc's flags tell the rest.
	if (!die->addr || debug_flag(die, DW_AT_call_all_calls) ||
	    debug_flag(die, DW_AT_GNU_all_call_sites))
		return false;
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct instruction *instruction = &flow->instructions[i];
		if (uses_last_registers(instruction->text))
			return false;
		if (!hot->block_ns[flow->block_of[i]])
			continue;
		timed++;
		on_stack +=
			instruction->parts & 1u << MIX_STACK && !strstr(instruction->text, "[rsp");
	}
	const uint32_t fewest = 8;
	return timed >= fewest && on_stack >= UNOPTIMISED_STACK_SHARE * timed;
}
