// Copying x86-64 code. A thread's counters lie at the base of its GS, which programs leave unused.

#include "base/text.h"
#include "count/arch/machine.h"
#include "symbols/instructions.h"

// A function may keep data in this many bytes below its stack pointer.
#define RED_ZONE 128

#define RAX 0
#define RSP 4
#define RBP 5
#define EVEX 0x62

#define EMIT(out, ...)                                                                             \
	buffer_add_bytes(&(out)->code, (const uint8_t[]){__VA_ARGS__},                             \
			 sizeof((const uint8_t[]){__VA_ARGS__}))

/** The offset of the displacement in an @op that is relative to RIP, or 0 if that is not certain.
 */
static uint32_t find_displacement(const struct op *op)
{
	static const uint32_t immediate_sizes[] = {0, 1, 2, 4};
	uint32_t wanted = (uint32_t)(op->reference - op->listed->address - op->size), found = 0;
	for (size_t i = 0; i < COUNT_OF(immediate_sizes); i++) {
		uint32_t at = op->size - 4 - immediate_sizes[i];
		if (op->size < 6 + immediate_sizes[i] || (op->bytes[at - 1] & 0xc7) != 5 ||
		    word_at(op->bytes + at) != wanted)
			continue;
		if (found)
			return 0;
		found = at;
	}
	return found;
}

static bool is_relative(const struct op *op)
{
	return strstr(op->listed->text, "[rip");
}

/** The opcode of a conditional jump, after any prefixes. */
static const uint8_t *branch_opcode(const struct op *op)
{
	const uint8_t *at = op->bytes;
	while (at < op->bytes + op->size - 2 && (*at == 0x2e || *at == 0x3e || *at == 0xf2))
		at++;
	return at;
}

static bool is_known_branch(const struct op *op)
{
	const uint8_t *opcode = branch_opcode(op);
	return (*opcode & 0xf0) == 0x70 || (*opcode & 0xfc) == 0xe0 || *opcode == 0x0f ||
	       (*opcode == 0x67 && op->size == 3);
}

/** The number of the general register of 32 or 64 bits that @name starts with, or NONE. */
static uint32_t register_number(const char *name)
{
	static const char *const names[] = {"rax eax",  "rcx ecx",  "rdx edx",  "rbx ebx",
					    "rsp esp",  "rbp ebp",  "rsi esi",  "rdi edi",
					    "r8 r8d",   "r9 r9d",   "r10 r10d", "r11 r11d",
					    "r12 r12d", "r13 r13d", "r14 r14d", "r15 r15d"};
	for (uint32_t number = 0; number < COUNT_OF(names); number++)
		if (is_one_of(name, strcspn(name, ",*+-]"), names[number]))
			return number;
	return NONE;
}

/** Counting changes the flags that INC does: all but the carry. */
static enum flag_use flag_use_of(const struct op *op, const struct words *words)
{
	if (words_are(words, "comisd comiss ucomisd ucomiss vcomisd vcomiss vucomisd vucomiss"))
		return FLAGS_OVERWRITTEN;
	if (strstr(words->operands, "xmm") || strstr(words->operands, "ymm") ||
	    strstr(words->operands, "zmm"))
		return FLAGS_NOT_READ;
	// Under APX's prefixes, the old mnemonics may leave the flags alone or test them.
	if (strchr(op->listed->text, '{') || *op->bytes == EVEX)
		return FLAGS_READ;
	if (words_are(words, "cmp test add sub and or xor neg inc dec"))
		return FLAGS_OVERWRITTEN;
	return op->listed->control == CONTROL_JUMP ||
			       words_are(words,
					 "mov movabs movzx movsx movsxd lea push pop nop xchg not "
					 "imul mul div idiv shl shr sar rol ror shlx shrx sarx "
					 "cdq cdqe cqo leave endbr64 vzeroupper prefetcht0 "
					 "prefetcht1 prefetcht2 prefetchnta prefetchw")
		       ? FLAGS_NOT_READ
		       : FLAGS_READ;
}

/** Only instructions that cannot fault qualify, and unwinders need the stack's two registers. */
static uint32_t dead_register_of(const struct words *words)
{
	const char *source = strchr(words->operands, ',');
	uint32_t number = register_number(words->operands);
	if (!source || number == RSP || number == RBP ||
	    !(words_are(words, "lea") || (words_are(words, "mov") && !strpbrk(source, "[:"))))
		return NONE;
	for (; source; source = strpbrk(source + 1, "[+-"))
		if (register_number(source + 1) == number)
			return NONE;
	return number;
}

static void describe(struct op *op)
{
	const char *text = op->listed->text;
	struct words words = x86_words(text);
	op->work = x86_work(op->listed);
	op->flags = flag_use_of(op, &words);
	op->dead_register = dead_register_of(&words);
	op->is_direct_call = *op->bytes == 0xe8;

	const char *relative = strstr(text, "[rip");
	op->reference = relative ? op->listed->address + op->size + strtoull(relative + 4, NULL, 16)
				 : NO_TARGET;
	op->uses_reference = relative && !words_are(&words, "lea");

	if (words_are(&words, "call syscall sysenter int int3 int1 icebp ud0 ud1 ud2 hlt"))
		op->role = OP_IN_PLACE;
	else if (words_are(&words, "endbr64"))
		op->role = OP_LANDING;
	if (strstr(text, "(bad)") || strstr(text, "gs:") || strstr(text, "[eip") ||
	    strstr(text, "FWORD") ||
	    starts_with_any(words.mnemonic, ". xbegin retf iret uiret wrgsbase jmpw callw") ||
	    !*words.mnemonic || (relative && !find_displacement(op)) ||
	    (op->listed->control == CONTROL_BRANCH && !is_known_branch(op)))
		op->role = OP_UNFIT;
}

static void find_jumps(const uint8_t *bytes, uint64_t address, uint64_t size, target_visitor *visit,
		       void *argument)
{
	for (uint64_t i = 0; i + 5 <= size; i++)
		if ((bytes[i] & 0xfe) == 0xe8 ||
		    (i && bytes[i - 1] == 0x0f && (bytes[i] & 0xf0) == 0x80))
			visit(address + i,
			      address + i + 5 + sign_extend(word_at(bytes + i + 1), 32), argument);
}

static void copy(struct output *out, const struct op *op)
{
	buffer_add_bytes(&out->code, op->bytes, op->size);
	if (!is_relative(op))
		return;
	// The displacement counts from the instruction's end, and an immediate may lie between.
	uint32_t back = op->size - find_displacement(op);
	output_refer(out, COUNT_FIXUP_REL32, back, to_address(op->reference - (back - 4)));
}

static void add_distance(struct output *out, struct target target)
{
	output_word(out, 0);
	output_refer(out, COUNT_FIXUP_REL32, 4, target);
}

static void jump(struct output *out, struct target target)
{
	EMIT(out, 0xe9);
	add_distance(out, target);
}

static void branch(struct output *out, const struct op *op, struct target target)
{
	const uint8_t *opcode = branch_opcode(op);
	if (*opcode == 0x0f || (*opcode & 0xf0) == 0x70) {
		EMIT(out, 0x0f, 0x80 | (opcode[*opcode == 0x0f] & 0xf));
		add_distance(out, target);
		return;
	}
	// LOOP and JRCXZ have only a short form, which here leads over a short jump to a long one.
	buffer_add_bytes(&out->code, op->bytes, op->size - 1);
	EMIT(out, 2, 0xeb, 5);
	jump(out, target);
}

static void align(struct output *out)
{
	static const char *const no_ops[] = {"", "\x90", "\x66\x90", "\x0f\x1f\x00",
					     "\x0f\x1f\x40\x00"};
	while (out->code.length % 16) {
		size_t size = -out->code.length % 16 < 4 ? -out->code.length % 16 : 4;
		buffer_add_bytes(&out->code, no_ops[size], size);
	}
}

static void add_counter(struct output *out, uint32_t counter)
{
	output_word(out, counter * (uint32_t)sizeof(uint64_t));
}

static void save_rax(struct output *out)
{
	EMIT(out, 0x48, 0x8d, 0x64, 0x24, 0x80); // lea rsp, [rsp - RED_ZONE]
	output_lower_stack(out, RED_ZONE);
	EMIT(out, 0x50); // push rax
	output_lower_stack(out, RED_ZONE + 8);
}

static void restore_rax(struct output *out)
{
	EMIT(out, 0x58); // pop rax
	output_lower_stack(out, RED_ZONE);
	EMIT(out, 0x48, 0x8d, 0xa4, 0x24, RED_ZONE, 0, 0, 0); // lea rsp, [rsp + RED_ZONE]
	output_lower_stack(out, 0);
}

/** Add one to @counter by way of the register @number, which leaves the flags alone. */
static void count_through(struct output *out, uint32_t counter, uint32_t number)
{
	uint8_t low = number & 7, high = (uint8_t)(number >> 3);
	EMIT(out, 0x65, 0x48 | high << 2, 0x8b, low << 3 | 4, 0x25); // mov REG, gs:[counter]
	add_counter(out, counter);
	EMIT(out, 0x48 | high << 2 | high, 0x8d, low << 3 | 0x44, 0x20 | low,
	     1);                                                     // lea REG, [REG+1]
	EMIT(out, 0x65, 0x48 | high << 2, 0x89, low << 3 | 4, 0x25); // mov gs:[counter], REG
	add_counter(out, counter);
}

static void count(struct output *out, uint32_t counter, struct scratch scratch)
{
	if (scratch.has_flags) {
		EMIT(out, 0x65, 0x48, 0xff, 0x04, 0x25); // inc qword gs:[counter]
		add_counter(out, counter);
	} else if (scratch.dead_register != NONE) {
		count_through(out, counter, scratch.dead_register);
	} else {
		save_rax(out);
		count_through(out, counter, RAX);
		restore_rax(out);
	}
}

static void count_and_sample(struct output *out, uint32_t counter, uint32_t label)
{
	EMIT(out, 0x65, 0xfe, 0x04, 0x25); // inc byte gs:[counter]
	add_counter(out, counter);
	EMIT(out, 0x0f, 0x84); // jz
	add_distance(out, to_label(label));
}

/** ADD would change the carry flag, so this increments the bytes above the lowest. */
static void carry(struct output *out, uint32_t counter)
{
	EMIT(out, 0x65, 0x48, 0xff, 0x04, 0x25); // inc qword gs:[counter + 1]
	output_word(out, counter * (uint32_t)sizeof(uint64_t) + 1);
}

struct address_parts {
	int base; // a register's number, or -1
	int index;
	int scale; // as a power of 2
	uint32_t displacement;
};

/** Read an operand such as [rax+rbx*8-0x10]. False if it has any other kind of part. */
static bool parse_address(const char *open, struct address_parts *parts)
{
	*parts = (struct address_parts){.base = -1, .index = -1};
	for (const char *at = open; *at != ']'; at += 1 + strcspn(at + 1, "+-]")) {
		if (!*at)
			return false;
		if (at[1] == '0') {
			parts->displacement = (uint32_t)strtoull(at + (*at == '['), NULL, 16);
			continue;
		}
		size_t length = strcspn(at + 1, "*+-]");
		uint32_t number = register_number(at + 1);
		if (number == NONE || number == RSP)
			return false;
		if (at[1 + length] == '*') {
			parts->index = (int)number;
			parts->scale = __builtin_ctz((unsigned)at[2 + length] | 8);
		} else {
			parts->base = (int)number;
		}
	}
	return true;
}

/** Write a short jump of @opcode, whose end end_skip() sets. */
static size_t start_skip(struct output *out, uint8_t opcode)
{
	EMIT(out, opcode, 0);
	return out->code.length;
}

static void end_skip(struct output *out, size_t start)
{
	out->code.bytes[start - 1] = (char)(out->code.length - start);
}

/** Count a miss unless @table has the chunk in RDX. The model is at RCX; RAX and flags are free. */
static void look_up(struct output *out, uint32_t table, uint32_t counter,
		    const struct marking *marking)
{
	EMIT(out, 0x8b, 0x01);       // mov eax, [rcx]
	EMIT(out, 0x3b, 0x84, 0x91); // cmp eax, [rcx + 4 * rdx + table]
	output_word(out, table);
	size_t hit = start_skip(out, 0x78); // js
	EMIT(out, 0x05);                    // add eax, capacity
	output_word(out, marking->capacity);
	EMIT(out, 0x89, 0x84, 0x91); // mov [rcx + 4 * rdx + table], eax
	output_word(out, table);
	if (table == COUNT_CACHED_TABLE)
		EMIT(out, 0x83, 0x01,
		     (uint8_t)(1 << marking->chunk_shift)); // add dword [rcx], size
	count(out, counter, (struct scratch){.has_flags = true});
	end_skip(out, hit);
}

/** Note the address in EDX. RAX, RCX, RDX and the flags are free. */
static void note_address(struct output *out, const struct op *op, const struct marking *marking)
{
	EMIT(out, 0x65, 0x48, 0x8b, 0x0c, 0x25, 0, 0, 0, 0); // mov rcx, gs:[0]
	EMIT(out, 0x89, 0xd0, 0xc1, 0xe8, 16);               // mov eax, edx; shr eax, 16
	EMIT(out, 0xc6, 0x84, 0x01);                         // mov byte [rcx + rax + map], 1
	output_word(out, marking->map * COUNT_MAP_SIZE);
	EMIT(out, 1);
	EMIT(out, 0xc1, 0xea, COUNT_CHUNK_SHIFT);                       // shr edx, shift
	EMIT(out, 0x83, 0xe2, (uint8_t)(0xff << marking->chunk_shift)); // and edx, -size
	look_up(out, COUNT_CACHED_TABLE, marking->counters + TRAFFIC_FETCHED, marking);
	if (op->work.stored)
		look_up(out, COUNT_DIRTY_TABLE, marking->counters + TRAFFIC_DIRTIED, marking);
	if (marking->last_chunk == NONE)
		return;
	EMIT(out, 0x65, 0x3b, 0x14, 0x25); // cmp edx, gs:[last]
	add_counter(out, marking->last_chunk);
	size_t same = start_skip(out, 0x74); // je
	EMIT(out, 0x65, 0x89, 0x14, 0x25);   // mov gs:[last], edx
	add_counter(out, marking->last_chunk);
	count(out, marking->counters + TRAFFIC_ADVANCED, (struct scratch){.has_flags = true});
	end_skip(out, same);
}

static void mark_address(struct output *out, const struct op *op, const struct marking *marking)
{
	const char *open = strstr(op->listed->text, " [");
	struct address_parts parts;
	if (!open || !parse_address(open + 1, &parts))
		return;
	save_rax(out);
	int index = parts.index < 0 ? RSP : parts.index, base = parts.base < 0 ? 5 : parts.base;
	// lea rax, [the operand]
	EMIT(out, (uint8_t)(0x48 | index >> 3 << 1 | base >> 3), 0x8d, parts.base < 0 ? 0x04 : 0x84,
	     (uint8_t)(parts.scale << 6 | (index & 7) << 3 | (base & 7)));
	output_word(out, parts.displacement);
	EMIT(out, 0x51); // push rcx
	output_lower_stack(out, RED_ZONE + 16);
	EMIT(out, 0x52); // push rdx
	output_lower_stack(out, RED_ZONE + 24);
	EMIT(out, 0x89, 0xc2);                   // mov edx, eax
	EMIT(out, 0x9f, 0x0f, 0x90, 0xc0, 0x50); // lahf; seto al; push rax
	output_lower_stack(out, RED_ZONE + 32);
	note_address(out, op, marking);
	EMIT(out, 0x58); // pop rax
	output_lower_stack(out, RED_ZONE + 24);
	// The addition overflows just if AL is 1, and SAHF restores the other flags.
	EMIT(out, 0x04, 0x7f, 0x9e, 0x5a); // add al, 127; sahf; pop rdx
	output_lower_stack(out, RED_ZONE + 16);
	EMIT(out, 0x59); // pop rcx
	output_lower_stack(out, RED_ZONE + 8);
	restore_rax(out);
}

const struct machine x86_machine = {
	.patch_size = COUNT_PATCH_SIZE,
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
