#include "base/text.h"
#include "count/arch/machine.h"

#define STACK_SLOT 8

/** The bytes of the register that @text starts with, if it is a vector; else 0. */
static uint16_t vector_size(const char *text)
{
	return starts_with(text, "zmm")   ? 64
	       : starts_with(text, "ymm") ? 32
	       : starts_with(text, "xmm") ? 16
					  : 0;
}

static uint16_t flops_of(const struct instruction *instruction, const struct words *words)
{
	unsigned parts = instruction->parts;
	int bytes = parts & 1u << MIX_512   ? 64
		    : parts & 1u << MIX_256 ? 32
		    : parts & 1u << MIX_128 ? 16
					    : 0;
	int lanes = bytes / (ends_with(words->mnemonic, "d")   ? 8
			     : ends_with(words->mnemonic, "s") ? 4
							       : 2);
	return (uint16_t)((parts & 1u << MIX_SCALAR ? 1 : lanes) * (parts & 1u << MIX_FMA ? 2 : 1));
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
	const char *kind = strstr(words->mnemonic, "er"),
		   *index = strstr(strchr(memory, '['), "mm");
	const char *data = memory == words->operands ? strrchr(memory, ',') : NULL;
	if (!kind || !index || !element)
		return 0;
	int by_index = vector_size(index - 1) / (kind[2] == 'q' ? 8 : 4);
	int by_data = vector_size(data ? data + 1 : words->operands) / element;
	return (uint16_t)(element * (by_index < by_data ? by_index : by_data));
}

static void add_memory_operand(const struct words *words, struct op_work *work)
{
	const char *name = words->mnemonic, *memory;
	const char *mark = strstr(words->operands, " PTR ");
	if (!mark && !(mark = strstr(words->operands, " BCST "))) {
		work->loaded += ends_with(name, "lddqu") ? vector_size(words->operands) : 0;
		work->moves_more |=
			starts_with_any(name, "xsave xrstor fxsave fxrstor tileload tilestore");
		return;
	}
	uint16_t size = operand_size(words->operands, mark, &memory);
	if ((strstr(name, "gather") || strstr(name, "scatter")) && strchr(memory, '['))
		size = scattered_size(words, memory, size);
	work->is_masked |= strstr(name, "maskmov") != NULL;

	bool is_first = memory == words->operands;
	bool only_stores =
		starts_with_any(name, "mov vmov kmov set stos pop fst fist fnst fbstp stmxcsr "
				      "vstmxcsr pextr vpextr extractps vextract vscatter "
				      "vpscatter vcompress vpcompress vmaskmov vpmaskmov "
				      "vpmov vcvtps2ph");
	bool only_loads =
		words_are(words,
			  "cmp cmps test bt push call jmp mul imul div idiv ldmxcsr vldmxcsr") ||
		(*name == 'f' && !only_stores);
	work->stored += is_first && !only_loads ? size : 0;
	work->loaded += !is_first || !only_stores || words_are(words, "movs") ? size : 0;
}

struct op_work x86_work(const struct instruction *instruction)
{
	struct words words = x86_words(instruction->text);
	struct op_work work = {.flops = flops_of(instruction, &words)};
	if (starts_with_any(words.mnemonic,
			    "nop prefetch clflush clwb cldemote vgatherpf vscatterpf"))
		return work;
	work.is_masked = strstr(words.operands, "{k") && !strstr(words.mnemonic, "gather") &&
			 !strstr(words.mnemonic, "scatter");
	if (starts_with(instruction->text, "rep") &&
	    words_are(&words, "movs stos cmps scas lods")) {
		work.moves_more = true;
		return work;
	}
	work.stored = words_are(&words, "push pushf call") ? STACK_SLOT : 0;
	work.loaded = words_are(&words, "pop popf ret leave") ? STACK_SLOT : 0;
	add_memory_operand(&words, &work);
	work.is_masked &= work.flops || work.loaded || work.stored;
	return work;
}
