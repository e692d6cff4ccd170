#include "code/step.h"

#include "base/text.h"

#include <ctype.h>

#define MOST_OPERANDS 5

struct operand {
	uint8_t location;
	uint8_t address[2];
	bool is_memory;
	bool is_on_stack;
};

struct operands {
	struct operand items[MOST_OPERANDS];
	int count;
};

static uint8_t x86_register(const char *name, size_t length)
{
	static const char *const integers[] = {
		"rax eax ax al ah", "rcx ecx cx cl ch", "rdx edx dx dl dh", "rbx ebx bx bl bh",
		"rsp esp",          "rbp ebp bp bpl",   "rsi esi si sil",   "rdi edi di dil"};
	if (starts_with_any(name, "xmm ymm zmm") && isdigit((unsigned char)name[3]))
		return strtoul(name + 3, NULL, 10) % 32;
	if (name[0] == 'r' && isdigit((unsigned char)name[1]))
		return FIRST_INTEGER_LOCATION + strtoul(name + 1, NULL, 10) % 32;
	for (size_t i = 0; i < COUNT_OF(integers); i++)
		if (is_one_of(name, length, integers[i]))
			return (uint8_t)(FIRST_INTEGER_LOCATION + i);
	return NOWHERE;
}

static uint8_t aarch64_register(const char *name)
{
	if (!*name || !strchr("bhsdqvzwx", *name) || !isdigit((unsigned char)name[1]))
		return NOWHERE;
	return (strchr("wx", *name) ? FIRST_INTEGER_LOCATION : 0) +
	       strtoul(name + 1, NULL, 10) % 32;
}

/** The first two registers that are named from @text to @end. */
static void find_registers(const struct step_reader *reader, const char *text, const char *end,
			   uint8_t found[2])
{
	found[0] = found[1] = NOWHERE;
	for (int count = 0; text < end && count < 2; text++) {
		size_t length = 0;
		while (isalnum((unsigned char)text[length]))
			length++;
		found[count] = !length              ? NOWHERE
			       : reader->is_aarch64 ? aarch64_register(text)
						    : x86_register(text, length);
		count += found[count] != NOWHERE;
		text += length;
	}
}

static struct operand read_operand(struct step_reader *reader, const char *text, const char *end)
{
	struct operand operand = {.location = NOWHERE, .address = {NOWHERE, NOWHERE}};
	const char *open = memchr(text, '[', (size_t)(end - text));
	uint8_t registers[2];
	// A number between brackets is the lane of an AArch64 vector.
	if (!open || isdigit((unsigned char)open[1])) {
		find_registers(reader, text, end, registers);
		operand.location = registers[0];
		return operand;
	}
	operand.is_memory = true;
	operand.is_on_stack = starts_with_any(open, "[rsp [rbp-0 [sp [x29");
	find_registers(reader, open, end, operand.address);
	// An address that is relative to the instruction is spelt differently each time.
	bool is_fixed = !starts_with(open, "[rip");
	for (int i = 0; i < 2; i++)
		is_fixed &= operand.address[i] == NOWHERE ||
			    !(reader->changing >> operand.address[i] & 1);
	if (is_fixed) {
		AUTO_FREE char *place = xstrndup(open, strcspn(open, "]"));
		uint32_t number = FIRST_MEMORY_LOCATION + interner_number(&reader->places, place);
		reader->has_failed |= number >= NOWHERE;
		operand.location = number < NOWHERE ? (uint8_t)number : NOWHERE;
	}
	return operand;
}

static struct operands read_operands(struct step_reader *reader, const char *text)
{
	struct operands operands = {0};
	while (*text && operands.count < MOST_OPERANDS) {
		const char *end = text;
		for (int depth = 0; *end && (depth > 0 || *end != ','); end++)
			depth += (*end == '[' || *end == '{') - (*end == ']' || *end == '}');
		operands.items[operands.count++] = read_operand(reader, text, end);
		text = end + (*end == ',');
	}
	return operands;
}

static void add_location(struct step *step, uint8_t location, unsigned operation)
{
	if (location != NOWHERE && step->input_count < MOST_INPUTS)
		step->inputs[step->input_count++] =
			(struct step_input){location, (uint8_t)operation};
}

static void add_input(struct step *step, const struct operand *operand, unsigned operation)
{
	add_location(step, operand->location, operation);
	if (operand->is_memory && operand->location == NOWHERE) {
		step->loads = true;
		memcpy(step->address, operand->address, sizeof step->address);
	}
}

static void set_target(struct step *step, const struct operand *operand)
{
	step->targets[0] = operand->location;
	step->stores =
		operand->is_memory && !(operand->is_on_stack && operand->location != NOWHERE);
	if (operand->is_memory)
		memcpy(step->address, operand->address, sizeof step->address);
}

/** What the instruction with this @stem, such as add for vaddsd, does to its input at @position. */
static unsigned operation_of(const char *stem, int position)
{
	static const struct {
		const char *stems;
		unsigned first, later;
	} families[] = {
		{"mov ld st broadcast dup", 0, 0},
		{"add inc dec lea", OPERATION_ADD, OPERATION_ADD},
		{"sub", OPERATION_ADD, OPERATION_OTHER},
		{"mul", OPERATION_MULTIPLY, OPERATION_MULTIPLY},
		{"min", OPERATION_MINIMUM, OPERATION_MINIMUM},
		{"max", OPERATION_MAXIMUM, OPERATION_MAXIMUM},
		{"div", OPERATION_OTHER, OPERATION_FUNCTION},
		{"sqrt", OPERATION_FUNCTION, OPERATION_FUNCTION},
	};
	for (size_t i = 0; i < COUNT_OF(families); i++)
		if (starts_with_any(stem, families[i].stems))
			return position ? families[i].later : families[i].first;
	return OPERATION_OTHER;
}

/** Add the operands from @first on. @addend is that of a fused multiply-add, or else -1. */
static void add_inputs(struct step *step, const struct operands *operands, int first,
		       const char *stem, int addend)
{
	for (int i = first; i < operands->count; i++)
		add_input(step, &operands->items[i],
			  addend < 0    ? operation_of(stem, i - first)
			  : i != addend ? OPERATION_MULTIPLY | OPERATION_ADD
			  : starts_with_any(stem, "fmadd fnmadd madd msub mla mls")
				  ? OPERATION_ADD
				  : OPERATION_OTHER);
}

static void read_x86(struct step_reader *reader, struct words words, struct step *step)
{
	const char *stem = words.mnemonic + (words.mnemonic[0] == 'v');
	bool is_vex = stem != words.mnemonic;
	reader->has_failed |= words.mnemonic[0] == 'f';
	struct operands operands = read_operands(reader, words.operands);
	const struct operand *items = operands.items;
	if (!operands.count || starts_with_any(stem, "push prefetch"))
		return;
	if (words_are(&words, "cmp test bt") || starts_with_any(stem, "comi ucomi ptest test")) {
		step->compares = true;
		add_inputs(step, &operands, 0, stem, -1);
		return;
	}
	if (words_are(&words, "mul imul div idiv") && operands.count == 1) {
		step->targets[0] = x86_register("rax", 3);
		step->targets[1] = x86_register("rdx", 3);
		add_location(step, step->targets[0], OPERATION_OTHER);
		add_input(step, &items[0], OPERATION_OTHER);
		return;
	}
	set_target(step, &items[0]);
	int last = operands.count - 1;
	if (words_are(&words, "lea")) {
		add_location(step, items[last].address[0], OPERATION_ADD);
		add_location(step, items[last].address[1], OPERATION_ADD);
		return;
	}
	if (last && starts_with_any(stem, "xor pxor sub sbb") &&
	    items[last].location == items[last - 1].location && items[last].location != NOWHERE)
		return;
	int addend = !starts_with_any(stem, "fm fnm") ? -1
		     : strstr(stem, "231")            ? 0
		     : strstr(stem, "132")            ? 1
						      : 2;
	// These take only their upper lanes from the target, or from AVX's second operand.
	bool is_unary =
		starts_with_any(stem, "mov cvt sqrt round rndscale rcp rsqrt pshuf pmov set pop") &&
		!starts_with_any(stem, "movh movl");
	bool has_two_sources = last > 1 && (items[2].is_memory || items[2].location != NOWHERE);
	bool only_writes = is_unary || is_vex || (last == 2 && words_are(&words, "imul")) ||
			   words_are(&words, "shlx shrx sarx rorx andn");
	int first = addend >= 0 ? 0 : is_unary && has_two_sources ? 2 : only_writes;
	add_inputs(step, &operands, first, stem, addend);
}

static void read_aarch64(struct step_reader *reader, struct words words, struct step *step)
{
	struct operands operands = read_operands(reader, words.operands);
	const struct operand *items = operands.items;
	const char *stem = words.mnemonic + (words.mnemonic[0] == 'f');
	int memory = 0;
	while (memory < operands.count && !items[memory].is_memory)
		memory++;
	if (!operands.count || words_are(&words, "prfm"))
		return;
	if (memory < operands.count) {
		if (memory + 1 < operands.count || ends_with(words.operands, "!"))
			step->stepped = items[memory].address[0];
		bool is_store = starts_with(stem, "st");
		if (is_store)
			set_target(step, &items[memory]);
		else
			add_input(step, &items[memory], 0);
		for (int i = 0; i < memory && i < 2; i++)
			if (is_store)
				add_input(step, &items[i], 0);
			else
				step->targets[i] = items[i].location;
		return;
	}
	if (starts_with_any(stem, "cmp cmn ccm tst cb tbz tbnz")) {
		step->compares = true;
		add_inputs(step, &operands, 0, stem, -1);
		return;
	}
	set_target(step, &items[0]);
	int addend = starts_with_any(stem, "mla mls")                 ? 0
		     : starts_with_any(stem, "madd msub nmadd nmsub") ? 3
								      : -1;
	add_inputs(step, &operands, addend == 0 || words_are(&words, "movk bsl bit bif") ? 0 : 1,
		   stem, addend);
}

struct step step_read(struct step_reader *reader, const struct instruction *instruction,
		      const char *callee)
{
	struct step step = {
		.targets = {NOWHERE, NOWHERE}, .address = {NOWHERE, NOWHERE}, .stepped = NOWHERE};
	if (instruction->control == CONTROL_CALL) {
		// Arguments and results start at the first register of each sort, on both machines.
		step.calls = true;
		step.targets[0] = 0;
		step.targets[1] = FIRST_INTEGER_LOCATION;
		// Of other functions it is not known whether they take a floating-point number.
		if (callee &&
		    starts_with_any(callee, "sqrt cbrt exp log pow sin cos tan atan fmin fmax"))
			add_location(&step, 0, OPERATION_FUNCTION);
		if (callee && starts_with_any(callee, "pow atan2 fmin fmax"))
			add_location(&step, 1, OPERATION_FUNCTION);
	} else if (reader->is_aarch64 && (instruction->control == CONTROL_NEXT ||
					  starts_with_any(instruction->text, "cb tb"))) {
		read_aarch64(reader, words_of(instruction->text), &step);
	} else if (instruction->control == CONTROL_NEXT) {
		read_x86(reader, x86_words(instruction->text), &step);
	}
	return step;
}
