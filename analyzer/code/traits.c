#include "code/traits.h"

#include "base/text.h"
#include "code/calls.h"
#include "code/dataflow.h"
#include "names/callees.h"

#include <ctype.h>
#include <dwarf.h>

#define ARITHMETIC                                                                                 \
	(1u << MIX_SCALAR | 1u << MIX_128 | 1u << MIX_256 | 1u << MIX_512 | 1u << MIX_NEON |       \
	 1u << MIX_SVE)

// Without optimisation, at least this share of the instructions load or store a variable.
#define UNOPTIMISED_STACK_SHARE 0.25

// Checks matter if one in this many instructions leads to one. Each takes at least a comparison
// too.
#define INSTRUCTIONS_PER_CHECK 25

static bool is_in(const struct hot_nest *hot, uint32_t block, uint32_t loop)
{
	return hot->block_ns[block] &&
	       (loop == NONE || hot->nest->loop_of[hot->flow->blocks.items[block].first] == loop);
}

/** The function of a run-time check that @block calls, or one of the cold blocks just after it. */
static const char *check_from(const struct hot_nest *hot, uint32_t index, int depth)
{
	const struct block *block = &hot->flow->blocks.items[index];
	for (uint32_t i = block->first; i < block->end; i++) {
		const char *name = calls_target_name(hot, &hot->flow->instructions[i]);
		if (name && check_of_callee(name))
			return name;
	}
	const char *name = NULL;
	ARRAY_EACH(next, &block->successors)
		if (!name && depth && !hot->block_ns[*next])
			name = check_from(hot, *next, depth - 1);
	return name;
}

static const char *find_check(const struct hot_nest *hot, uint32_t loop)
{
	// Samples gather in some of a cycle's short blocks, so each cycle is weighed as a whole.
	const struct flow *flow = hot->flow;
	AUTO_FREE struct {
		double ns;
		uint32_t checks;
		uint32_t instructions;
	} *parts = xcalloc(flow->blocks.count, sizeof *parts);
	const char *found = NULL;
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		if (!is_in(hot, index, loop))
			continue;
		uint32_t part =
			flow_loop_of(flow, index) == NONE ? index : flow_loop_of(flow, index);
		const char *name = check_from(hot, index, 2);
		parts[part].ns += (double)hot->block_ns[index];
		parts[part].checks += name != NULL;
		parts[part].instructions +=
			flow->blocks.items[index].end - flow->blocks.items[index].first;
		found = found ? found : name;
	}
	double checks_ns = 0, all_ns = 0;
	for (uint32_t part = 0; part < flow->blocks.count; part++) {
		all_ns += parts[part].ns;
		if (parts[part].checks)
			checks_ns += parts[part].ns * parts[part].checks / parts[part].instructions;
	}
	return checks_ns * INSTRUCTIONS_PER_CHECK >= all_ns ? found : NULL;
}

/** The header of the version of @loop that has most time, or NONE. */
static uint32_t hottest_cycle(const struct hot_nest *hot, uint32_t loop)
{
	const struct flow *flow = hot->flow;
	AUTO_FREE uint64_t *cycle_ns = xcalloc(flow->blocks.count, sizeof *cycle_ns);
	uint32_t hottest = NONE;
	for (uint32_t block = 0; block < flow->blocks.count; block++) {
		uint32_t header = flow_loop_of(flow, block);
		if (header == NONE || !is_in(hot, block, loop) ||
		    hot->nest->loop_of[flow->blocks.items[header].first] != loop)
			continue;
		cycle_ns[header] += hot->block_ns[block];
		hottest =
			hottest == NONE || cycle_ns[header] > cycle_ns[hottest] ? header : hottest;
	}
	return hottest;
}

/** Add to an FNV-1a @hash the mnemonic of @instruction, and the sorts of its operands. */
static uint32_t hash_instruction(uint32_t hash, const struct instruction *instruction)
{
	struct words words = words_of(instruction->text);
	for (const char *c = words.mnemonic; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 16777619u;
	return (hash ^ (instruction->parts << 1 | !!strchr(words.operands, '['))) * 16777619u;
}

static void read_cycle(const struct hot_nest *hot, uint32_t header, struct code_traits *traits)
{
	const struct flow *flow = hot->flow;
	AUTO_FREE const char **callees = xcalloc(flow->count, sizeof(const char *));
	uint32_t exits = 0, hash = 2166136261u;
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct instruction *instruction = &flow->instructions[i];
		uint32_t block = flow->block_of[i];
		if (!flow_is_within(flow, block, header) || instruction->control == CONTROL_PADDING)
			continue;
		struct words words = words_of(instruction->text);
		callees[i] = calls_target_name(hot, instruction);
		hash = hash_instruction(hash, instruction);
		traits->takes_extreme |=
			instruction->parts & ARITHMETIC &&
			(strstr(words.mnemonic, "min") || strstr(words.mnemonic, "max"));
		traits->branches |=
			starts_with_any(words.mnemonic, "fcsel cmplt cmple cmpn vcmp") ||
			(instruction->control == CONTROL_BRANCH &&
			 (!flow_is_exit(flow, block) || exits++));
	}
	traits->fingerprint = hash >> 1 | 1;
	traits->dataflow = dataflow_of(flow, header,
				       hot->places->module->binary.machine == EM_AARCH64, callees);
	// A collapsed loop has lost the loop around it, or at least resets a counter of its own.
	traits->is_collapsed &= flow->blocks.items[header].outer == NONE ||
				traits->dataflow & DATAFLOW_CARRIES_OTHER;
	traits->carries_value =
		traits->dataflow & (DATAFLOW_SUM | DATAFLOW_PRODUCT | DATAFLOW_MINIMUM |
				    DATAFLOW_MAXIMUM | DATAFLOW_INDUCTION | DATAFLOW_RECURRENCE);
}

void traits_read(const struct hot_nest *hot, uint32_t loop, struct code_traits *traits)
{
	const struct flow *flow = hot->flow;
	bool has_legacy = false, has_newer = false;
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct instruction *instruction = &flow->instructions[i];
		has_newer |= *instruction->text == 'v';
		has_legacy |= is_in(hot, flow->block_of[i], loop) &&
			      instruction->parts & ARITHMETIC && strstr(instruction->text, "xmm");
	}
	traits->is_legacy = has_legacy && !has_newer;
	traits->check = find_check(hot, loop);
	uint32_t header = loop == NONE ? NONE : hottest_cycle(hot, loop);
	if (header != NONE)
		read_cycle(hot, header, traits);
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
