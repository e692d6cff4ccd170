#include "code/listing.h"

#include "base/text.h"
#include "code/arithmetic.h"

#include <elf.h>

static uint64_t read_target(const char *operand)
{
	return starts_with(operand, "0x") ? strtoull(operand, NULL, 16) : NO_TARGET;
}

static unsigned x86_parts(const struct words *words)
{
	if (starts_with_any(words->mnemonic, "vgatherd vgatherq vpgather"))
		return 1u << MIX_GATHER;
	return x86_arithmetic_of(words).parts;
}

static struct instruction parse_x86(struct words words)
{
	uint64_t target = read_target(words.operands);
	if (words_are(&words, "jmp"))
		return (struct instruction){.target = target,
					    .control = target == NO_TARGET ? CONTROL_INDIRECT
									   : CONTROL_JUMP,
					    .parts = 0};
	if (starts_with_any(words.mnemonic, "j loop"))
		return (struct instruction){
			.target = target, .control = CONTROL_BRANCH, .parts = 0};
	if (words_are(&words, "call"))
		return (struct instruction){.target = target, .control = CONTROL_CALL, .parts = 0};
	if (words_are(&words, "ret ud2 hlt"))
		return (struct instruction){
			.target = NO_TARGET, .control = CONTROL_STOP, .parts = 0};
	if (words_are(&words, "nop int3") ||
	    (words_are(&words, "xchg") && starts_with(words.operands, "ax,ax")))
		return (struct instruction){
			.target = NO_TARGET, .control = CONTROL_PADDING, .parts = 0};
	return (struct instruction){
		.target = NO_TARGET, .control = CONTROL_NEXT, .parts = x86_parts(&words)};
}

static unsigned aarch64_parts(const struct words *words)
{
	if (starts_with_any(words->mnemonic, "ld1 ldff1 ldnt1"))
		return aarch64_has_sve_register(strchr(words->operands, '[')) ? 1u << MIX_GATHER
									      : 0;
	return aarch64_arithmetic_of(words).parts;
}

static struct instruction parse_aarch64(struct words words)
{
	// The target is the last operand; a comment may follow, with commas of its own.
	const char *last = words.operands;
	for (const char *c = last; *c && *c != '/'; c++)
		if (*c == ',')
			last = c + 1 + strspn(c + 1, " ");
	if (words_are(&words, "b"))
		return (struct instruction){
			.target = read_target(last), .control = CONTROL_JUMP, .parts = 0};
	if (starts_with_any(words.mnemonic, "b. bc.") || words_are(&words, "cbz cbnz tbz tbnz"))
		return (struct instruction){
			.target = read_target(last), .control = CONTROL_BRANCH, .parts = 0};
	if (words_are(&words, "bl"))
		return (struct instruction){
			.target = read_target(last), .control = CONTROL_CALL, .parts = 0};
	enum control control = words_are(&words, "br braa brab braaz brabz")  ? CONTROL_INDIRECT
			       : words_are(&words, "ret retaa retab brk udf") ? CONTROL_STOP
			       : words_are(&words, "nop")                     ? CONTROL_PADDING
									      : CONTROL_NEXT;
	return (struct instruction){
		.target = NO_TARGET, .control = control, .parts = aarch64_parts(&words)};
}

/** On x86-64, only offsets below RBP are taken for the frame's, since it may hold any pointer. */
static bool uses_stack_slot(const char *text)
{
	const char *open = strchr(text, '[');
	return open && !starts_with(text, "lea") &&
	       starts_with_any(open, "[rsp] [rsp+0 [rsp-0 [rbp-0 [sp] [sp, [x29,");
}

struct instruction instruction_parse(int machine, const char *text)
{
	struct instruction instruction =
		machine == EM_AARCH64 ? parse_aarch64(words_of(text)) : parse_x86(x86_words(text));
	instruction.parts |= 1u << MIX_ALL | (unsigned)uses_stack_slot(text) << MIX_STACK;
	instruction.text = text;
	return instruction;
}

bool instruction_is_unknown(const struct instruction *instruction)
{
	return strstr(instruction->text, "(bad)") || strstr(instruction->text, "bad}") ||
	       starts_with_any(instruction->text, ".inst .byte");
}

void listing_parse(int machine, const char *listing, struct interner *texts,
		   instruction_list *instructions)
{
	for (size_t length; *listing; listing += length + (listing[length] == '\n')) {
		length = strcspn(listing, "\n");
		char line[160] = "", *end;
		memcpy(line, listing, length < sizeof line ? length : sizeof line - 1);
		uint64_t address = strtoull(line, &end, 16);
		if (end == line || !starts_with(end, ":\t") ||
		    (instructions->count &&
		     address <= instructions->items[instructions->count - 1].address))
			continue;
		// A comment gives the address of an operand within the listing, which means
		// nothing.
		char *comment = strstr(end, machine == EM_AARCH64 ? "//" : " #");
		for (; comment && comment > end + 2 && strchr(" \t#/", comment[-1]); comment--)
			;
		if (comment)
			*comment = '\0';
		struct instruction instruction = instruction_parse(machine, intern(texts, end + 2));
		instruction.address = address;
		ARRAY_PUSH(instructions, instruction);
	}
}
