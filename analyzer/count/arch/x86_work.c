// The operations and bytes of an x86-64 instruction. Whatever is not listed here is unknown.

#include "base/text.h"
#include "code/arithmetic.h"
#include "count/arch/machine.h"

#define STACK_SLOT 8

/** The bytes of the register that @text starts with, if it is a vector; else 0. */
static uint16_t vector_size(const char *text)
{
	return starts_with(text, "zmm")   ? 64
	       : starts_with(text, "ymm") ? 32
	       : starts_with(text, "xmm") ? 16
	       : starts_with(text, "mm")  ? 8
					  : 0;
}

/** The size that the words before @mark, a " PTR " or a " BCST ", give. *@start is their start. */
static uint16_t operand_size(const char *operands, const char *mark, const char **start)
{
	static const struct {
		const char *word;
		uint16_t size;
	} sizes[] = {{"BYTE", 1},   {"WORD", 2},     {"DWORD", 4},    {"QWORD", 8},   {"TBYTE", 10},
		     {"OWORD", 16}, {"XMMWORD", 16}, {"YMMWORD", 32}, {"ZMMWORD", 64}};
	for (*start = mark; *start > operands && (*start)[-1] != ',';)
		--*start;
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		if (is_one_of(*start, (size_t)(mark - *start), sizes[i].word))
			return sizes[i].size;
	return 0;
}

/** A gather or scatter moves as many elements as both its data and its indexes have. */
static uint16_t scattered_size(const struct words *words, const char *memory, uint16_t element)
{
	const char *kind = strstr(words->mnemonic, "er"), *open = strchr(memory, '[');
	const char *index = open ? strstr(open, "mm") : NULL;
	const char *data = memory == words->operands ? strrchr(memory, ',') : NULL;
	if (!kind || !index || !element)
		return 0;
	int by_index = vector_size(index - 1) / (kind[2] == 'q' ? 8 : 4);
	int by_data = vector_size(data ? data + 1 : words->operands) / element;
	return (uint16_t)(element * (by_index < by_data ? by_index : by_data));
}

/** Memory that is an instruction's first operand may be read, written or both. */
static void add_first_operand(const struct words *words, uint16_t size, struct op_work *work)
{
	const char *name = words->mnemonic;
	if (words_are(words,
		      "add adc sub sbb and or xor inc dec neg not rol ror rcl rcr shl shr sar "
		      "shld shrd btc btr bts xchg aadd aand aor axor movs") ||
	    starts_with(name, "cmpxchg") || ends_with(name, "xadd")) {
		work->loaded += size;
		work->stored += size;
	} else if (starts_with_any(name, "mov vmov kmov set stos pop fst fist fnst fbstp stmxcsr "
					 "vstmxcsr pextr vpextr extractps vextract vscatter "
					 "vpscatter vcompress vpcompress vmaskmov vpmaskmov vpmov "
					 "vcvtps2ph")) {
		work->stored += size;
	} else if (words_are(words, "cmps")) {
		work->loaded += 2 * size;
	} else if (words_are(words, "cmp test bt push call jmp mul imul div idiv xlat ldmxcsr "
				    "vldmxcsr") ||
		   starts_with_any(name, "f ccmp ctest")) {
		work->loaded += size;
	} else {
		work->moves_more = true;
	}
}

static void add_memory_operand(const struct words *words, struct op_work *work)
{
	const char *name = words->mnemonic, *memory;
	const char *mark = strstr(words->operands, " PTR ");
	if (!mark && !(mark = strstr(words->operands, " BCST "))) {
		// objdump gives no size for a tile, for saved state, or at a 64-bit address.
		if (ends_with(name, "lddqu"))
			work->loaded = vector_size(words->operands);
		else
			work->moves_more |= strpbrk(words->operands, "[:") != NULL;
		return;
	}
	uint16_t size = operand_size(words->operands, mark, &memory);
	if (strstr(name, "gather") || strstr(name, "scatter")) {
		size = scattered_size(words, memory, size);
		work->is_masked = true;
	}
	work->moves_more |= !size;
	if (memory == words->operands)
		add_first_operand(words, size, work);
	else
		work->loaded += size;
}

/** Add the memory that an instruction uses without naming it. */
static void add_implied_memory(const struct words *words, struct op_work *work)
{
	const char *operand = words->operands;
	bool is_16_bits =
		starts_with_any(operand, "WORD ax bx cx dx si di bp sp") || ends_with(operand, "w");
	if (words_are(words, "push pushp pushf call"))
		work->stored = is_16_bits ? 2 : STACK_SLOT;
	else if (words_are(words, "pop popp popf ret leave"))
		work->loaded = is_16_bits ? 2 : STACK_SLOT;
	else if (words_are(words, "push2 push2p"))
		work->stored = 2 * STACK_SLOT;
	else if (words_are(words, "pop2 pop2p"))
		work->loaded = 2 * STACK_SLOT;
	else if (words_are(words, "maskmovq maskmovdqu vmaskmovdqu"))
		work->stored = vector_size(operand);
	else if (!words_are(words, "popcnt"))
		work->moves_more = starts_with_any(
			words->mnemonic, "push pop call ret iret uiret enter leave clzero "
					 "xcrypt xsha xstore montmul");
}

struct op_work x86_work(const struct instruction *instruction)
{
	const char *text = instruction->text;
	if (strstr(text, "(bad)") || strstr(text, "bad}"))
		return (struct op_work){.moves_more = true, .flops_unknown = true};
	struct words words = x86_words(text);
	if (words_are(&words, "lea") ||
	    starts_with_any(words.mnemonic,
			    "nop prefetch clflush clwb cldemote vgatherpf vscatterpf"))
		return (struct op_work){0};
	if (strstr(text, "rep") && words_are(&words, "movs stos cmps scas lods"))
		return (struct op_work){.moves_more = true};

	struct arithmetic arithmetic = x86_arithmetic_of(&words);
	struct op_work work = {
		.flops = (uint16_t)arithmetic.operations,
		.flops_unknown = arithmetic.is_unknown,
		.is_masked = strstr(words.operands, "{k") || strstr(words.mnemonic, "maskmov"),
	};
	add_implied_memory(&words, &work);
	add_memory_operand(&words, &work);
	work.is_masked &= work.flops || work.loaded || work.stored;
	return work;
}
