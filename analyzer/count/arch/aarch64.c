// Copying AArch64 code. Counting borrows x16 and x17, which it keeps on the stack meanwhile, and
// touches no flags.

#include "base/text.h"
#include "count/arch/machine.h"
#include "symbols/instructions.h"

#define SP 31
#define SAVED_BYTES 16
#define COUNTERS_IN_REACH 4096 // of a load with an offset

#define IS_ADR(word) (((word)&0x9f000000) == 0x10000000)
#define IS_LITERAL_LOAD(word) (((word)&0x3b000000) == 0x18000000)
#define IS_B_OR_BL(word) (((word)&0x7c000000) == 0x14000000)
#define IS_B_COND(word) (((word)&0xff000000) == 0x54000000)
#define IS_CBZ(word) (((word)&0x7e000000) == 0x34000000)
#define IS_TBZ(word) (((word)&0x7e000000) == 0x36000000)

// Branches, traps and system instructions share a group. Those of its members that start with 0xd4
// to 0xd7 have no offset from the PC.
#define IS_IN_BRANCH_GROUP(word) (((word)&0x1c000000) == 0x14000000)
#define HAS_NO_OFFSET(word) (((word)&0xfc000000) == 0xd4000000)

/** Whether @word may use the PC in a way that a copy would not keep. */
static bool is_unknown_branch(uint32_t word)
{
	return IS_IN_BRANCH_GROUP(word) && !IS_B_OR_BL(word) && !IS_B_COND(word) && !IS_CBZ(word) &&
	       !IS_TBZ(word) && !HAS_NO_OFFSET(word);
}

static void describe(struct op *op)
{
	struct words words = words_of(op->listed->text);
	uint32_t word = word_at(op->bytes);
	op->work = aarch64_work(op->listed);
	op->dead_register = NONE;
	op->is_direct_call = words_are(&words, "bl");
	op->reference = IS_ADR(word) ? op->listed->address + adr_offset(word) : NO_TARGET;
	if (op->is_direct_call || starts_with_any(words.mnemonic, "blr svc brk udf hlt"))
		op->role = OP_IN_PLACE;
	else if (words_are(&words, "bti paciasp pacibsp"))
		op->role = OP_LANDING;
	// A store between an exclusive load and its partner may make the pair fail for ever.
	// The signatures of FEAT_PAuth_LR depend on the PC.
	if (IS_LITERAL_LOAD(word) || is_unknown_branch(word) || strstr(words.mnemonic, "sppc") ||
	    words_are(&words, "pacm") ||
	    starts_with_any(words.mnemonic, ". ldxr ldxp ldaxr ldaxp tstart"))
		op->role = OP_UNFIT;
}

static void find_jumps(const uint8_t *bytes, uint64_t address, uint64_t size, target_visitor *visit,
		       void *argument)
{
	for (uint64_t i = 0; i + 4 <= size; i += 4) {
		uint32_t word = word_at(bytes + i);
		unsigned bits = IS_B_OR_BL(word)                  ? 26
				: IS_B_COND(word) || IS_CBZ(word) ? 19
				: IS_TBZ(word)                    ? 14
								  : 0;
		if (bits)
			visit(address + i,
			      address + i + 4 * sign_extend(bits == 26 ? word : word >> 5, bits),
			      argument);
	}
}

static void copy(struct output *out, const struct op *op)
{
	uint32_t word = word_at(op->bytes), destination = word & 31;
	bool is_adrp = (word & 0x9f000000) == 0x90000000;
	if (!is_adrp && !IS_ADR(word)) {
		output_word(out, word);
		return;
	}
	output_word(out, 0x90000000 | destination); // adrp
	output_refer(out, COUNT_FIXUP_PAGE, 4,
		     to_address(is_adrp ? adrp_page(word, op->listed->address) : op->reference));
	if (!is_adrp) // add, which completes the address
		output_word(out, 0x91000000 | (uint32_t)(op->reference & 0xfff) << 10 |
					 destination << 5 | destination);
}

static void jump(struct output *out, struct target target)
{
	output_word(out, 0x14000000);
	output_refer(out, COUNT_FIXUP_BRANCH, 4, target);
}

/** A conditional branch has a short reach, so its opposite leads over a plain one. */
static void branch(struct output *out, const struct op *op, struct target target)
{
	uint32_t word = word_at(op->bytes), distance = IS_TBZ(word) ? 0x3fff : 0x7ffff;
	bool is_always = IS_B_COND(word) && (word & 0xe) == 0xe;
	if (!is_always)
		output_word(out, ((word ^ (IS_B_COND(word) ? 1 : 1u << 24)) & ~(distance << 5)) |
					 2 << 5);
	jump(out, target);
}

static void align(struct output *out)
{
}

static void save(struct output *out)
{
	output_word(out, 0xa9bf47f0); // stp x16, x17, [sp, #-16]!
	output_lower_stack(out, SAVED_BYTES);
}

static void restore(struct output *out)
{
	output_word(out, 0xa8c147f0); // ldp x16, x17, [sp], #16
	output_lower_stack(out, 0);
}

/** Put the address of this thread's counters in x16. */
static void find_counters(struct output *out)
{
	output_word(out, 0xd53bd050); // mrs x16, tpidr_el0
	output_word(out, 0x91400210); // add x16, x16, #high, lsl #12
	output_word(out, 0xf9400210); // ldr x16, [x16, #low]
	output_refer(out, COUNT_FIXUP_TLS, 8, to_address(0));
}

/** Put in x16 the address from which @counter is within a load's reach. */
static void find_counter(struct output *out, uint32_t counter)
{
	find_counters(out);
	if (counter >= COUNTERS_IN_REACH)
		output_word(out, 0x91400210 | counter / COUNTERS_IN_REACH * 8
						      << 10); // add x16, x16, #n, lsl #12
}

/** Add one to @counter, and leave the new count in x17. */
static void increment(struct output *out, uint32_t counter)
{
	find_counter(out, counter);
	output_word(out,
		    0xf9400211 | counter % COUNTERS_IN_REACH << 10); // ldr x17, [x16, #counter]
	output_word(out, 0x91000631);                                // add x17, x17, #1
	output_word(out,
		    0xf9000211 | counter % COUNTERS_IN_REACH << 10); // str x17, [x16, #counter]
}

static void count(struct output *out, uint32_t counter, struct scratch scratch)
{
	save(out);
	increment(out, counter);
	restore(out);
}

static void count_and_sample(struct output *out, uint32_t counter, uint32_t label)
{
	save(out);
	increment(out, counter);
	output_word(out, 0x92401e31); // and x17, x17, #255
	output_word(out, 0xb5000051); // cbnz x17, over the next
	jump(out, to_label(label));
	restore(out);
}

static void carry(struct output *out, uint32_t counter)
{
	output_lower_stack(out, SAVED_BYTES);
	restore(out);
}

/** Write the branch @word, whose target end_skip() sets. */
static size_t start_skip(struct output *out, uint32_t word)
{
	output_word(out, word);
	return out->code.length - sizeof word;
}

static void end_skip(struct output *out, size_t start)
{
	uint32_t word;
	memcpy(&word, out->code.bytes + start, sizeof word);
	word |= (uint32_t)(out->code.length - start) / 4 << 5;
	memcpy(out->code.bytes + start, &word, sizeof word);
}

/** Count a miss unless @table has the chunk in x15. x14, x16 and x17 are free. */
static void look_up(struct output *out, uint32_t table, uint32_t counter,
		    const struct marking *marking)
{
	find_counters(out);
	output_word(out, 0xf9400210);                     // ldr x16, [x16]
	output_word(out, 0xb940020e);                     // ldr w14, [x16]
	output_word(out, 0x91400211 | table >> 12 << 10); // add x17, x16, #table
	output_word(out, 0xb86f7a31);                     // ldr w17, [x17, x15, lsl #2]
	output_word(out, 0x4b1101d1);                     // sub w17, w14, w17
	size_t hit = start_skip(out, 0x37f80011);         // tbnz w17, #31
	if (table == COUNT_CACHED_TABLE) {
		output_word(out,
			    0x110001d1 | 1u << marking->chunk_shift << 10); // add w17, w14, #size
		output_word(out, 0xb9000211);                               // str w17, [x16]
	}
	output_word(out, 0x110001ce | marking->capacity << 10); // add w14, w14, #capacity
	output_word(out, 0x91400211 | table >> 12 << 10);       // add x17, x16, #table
	output_word(out, 0xb82f7a2e);                           // str w14, [x17, x15, lsl #2]
	increment(out, counter);
	end_skip(out, hit);
}

/** Count if the chunk in x15 is not the stream's last. x14, x16 and x17 are free. */
static void follow_stream(struct output *out, const struct marking *marking)
{
	uint32_t offset = marking->last_chunk % COUNTERS_IN_REACH << 10;
	find_counter(out, marking->last_chunk);
	output_word(out, 0xf9400211 | offset);     // ldr x17, [x16, #last]
	output_word(out, 0xf900020f | offset);     // str x15, [x16, #last]
	output_word(out, 0xca0f0231);              // eor x17, x17, x15
	size_t same = start_skip(out, 0xb4000011); // cbz x17
	increment(out, marking->counters + TRAFFIC_ADVANCED);
	end_skip(out, same);
}

static void mark_address(struct output *out, const struct op *op, const struct marking *marking)
{
	// The operand is [BASE], [BASE, #OFFSET] or [BASE, INDEX, EXTENSION #SHIFT].
	const char *open = strstr(op->listed->text, "[x");
	if (!open || strstr(open, ", z"))
		return;
	char *rest;
	uint32_t base = (uint32_t)strtoul(open + 2, &rest, 10), index = 31, extension = 3,
		 shift = 0;
	if (starts_with(rest, ", ") && strchr("xw", rest[2]) && count_digits(rest + 3)) {
		index = (uint32_t)strtoul(rest + 3, NULL, 10);
		extension = strstr(rest, "sxtw") ? 6 : strstr(rest, "uxtw") ? 2 : 3;
		shift = strchr(rest, '#') ? (uint32_t)strtoul(strchr(rest, '#') + 1, NULL, 10) : 0;
	}
	if (base >= SP || index > 31 || shift > 4)
		return;
	save(out);
	output_word(out, 0x8b200011 | index << 16 | extension << 13 | shift << 10 |
				 base << 5); // add x17
	output_word(out, 0xa9bf3fee);        // stp x14, x15, [sp, #-16]!
	output_lower_stack(out, 2 * SAVED_BYTES);
	output_word(out, 0xd3407e2f | (COUNT_CHUNK_SHIFT + marking->chunk_shift)
					      << 16);              // ubfx x15, x17
	output_word(out, 0x8b0f03ef | marking->chunk_shift << 10); // add x15, xzr, x15, lsl #shift
	output_word(out, 0xd3507e31);                              // ubfx x17, x17, #16, #16
	find_counters(out);
	output_word(out, 0xf9400210); // ldr x16, [x16]
	output_word(out, 0x91400210 | marking->map * (COUNT_MAP_SIZE >> 12)
					      << 10); // add x16, x16, #map
	output_word(out, 0x8b110210);                 // add x16, x16, x17
	output_word(out, 0x52800031);                 // mov w17, #1
	output_word(out, 0x39000211);                 // strb w17, [x16]
	look_up(out, COUNT_CACHED_TABLE, marking->counters + TRAFFIC_FETCHED, marking);
	if (op->work.stored)
		look_up(out, COUNT_DIRTY_TABLE, marking->counters + TRAFFIC_DIRTIED, marking);
	if (marking->last_chunk != NONE)
		follow_stream(out, marking);
	output_word(out, 0xa8c13fee); // ldp x14, x15, [sp], #16
	output_lower_stack(out, SAVED_BYTES);
	restore(out);
}

const struct machine aarch64_machine = {
	.patch_size = 4,
	.has_fixed_size = true,
	.counts_without_flags = true,
	.describe = describe,
	.find_jumps = find_jumps,
	.copy = copy,
	.jump = jump,
	.branch = branch,
	.align = align,
	.count = count,
	.count_and_sample = count_and_sample,
	.carry = carry,
	.mark_address = mark_address,
};
