// The operations and bytes of an AArch64 instruction. Whatever is not listed here is unknown.

#include "base/text.h"
#include "code/arithmetic.h"
#include "count/arch/machine.h"

#include <ctype.h>

/** The bytes of LD1 to LD4, ST1 to ST4 and their SVE forms, whose operands start with a list. */
static unsigned list_size(const struct words *words, struct op_work *work)
{
	const char *list = words->operands, *end = strchrnul(list, '}'),
		   *dash = memchr(list, '-', (size_t)(end - list));
	if (!list[1] || (dash && !dash[1]) || starts_with(list, "{za"))
		return 0;
	unsigned registers = 1;
	if (dash)
		registers += (strtoul(dash + 2, NULL, 10) - strtoul(list + 2, NULL, 10)) % 32;
	for (const char *at = list; at < end; at++)
		registers += *at == ',';
	struct aarch64_vector vector = aarch64_first_vector(list);
	const char *name = words->mnemonic;
	if (!vector.is_sve)
		return registers * vector.element_bytes * (ends_with(name, "r") ? 1 : vector.lanes);
	unsigned element = aarch64_size_of_letter(name[strlen(name) - 1]);
	if (starts_with(name, "ld1r"))
		return starts_with(name, "ld1rq")   ? SVE_GRANULE_BYTES
		       : starts_with(name, "ld1ro") ? 2 * SVE_GRANULE_BYTES
						    : element;
	work->is_scalable = true;
	return registers * vector.lanes * element;
}

/** Whether @name is one of the @stems with a suffix such as b or sw, or none; then set *@size. */
static bool has_stem(const char *name, const char *stems, const char *data, unsigned *size)
{
	static const char *const suffixes[] = {"", "b", "h", "sb", "sh", "sw"};
	size_t length = strlen(name);
	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		if (ends_with(name, suffixes[i]) &&
		    is_one_of(name, length - strlen(suffixes[i]), stems)) {
			*size = aarch64_size_of_letter(*(i ? &name[length - 1] : data));
			return true;
		}
	}
	return false;
}

/** The bytes of an instruction that loads or stores one register or a pair; 0 if it is another. */
static unsigned register_size(const struct words *words, struct op_work *work)
{
	const char *name = words->mnemonic, *data = words->operands;
	if ((*data == 'z' || *data == 'p') && words_are(words, "ldr str")) {
		// SME's ZA and ZT0 have no number after the Z.
		if (*data == 'z' && !isdigit((unsigned char)data[1]))
			return 0;
		work->is_scalable = true;
		return *data == 'z' ? SVE_GRANULE_BYTES : SVE_GRANULE_BYTES / 8;
	}
	// The first operand of an exclusive store is its status.
	if (starts_with_any(name, "stx stlx") && strchr(data, ' '))
		data = strchr(data, ' ') + 1;
	unsigned size;
	if (has_stem(name,
		     "ldr ldur ldtr ldar ldlar ldapr ldapur ldxr ldaxr ldraa ldrab "
		     "str stur sttr stlr stllr stlur stxr stlxr",
		     data, &size))
		return size;
	if (has_stem(name, "ldp ldnp ldxp ldaxp ldiapp stp stnp stxp stlxp stilp stgp", data,
		     &size))
		return 2 * size;
	return words_are(words, "ld64b st64b st64bv st64bv0") ? 64 : 0;
}

/** The bytes that an atomic instruction both loads and stores; 0 if it is another. */
static unsigned atomic_size(const struct words *words)
{
	const char *name = words->mnemonic;
	size_t length = starts_with_any(name, "swp cas")                   ? 3
			: starts_with_any(name + 2, "add clr eor set")     ? 5
			: starts_with_any(name + 2, "smax smin umax umin") ? 6
									   : 0;
	if (!length)
		return 0;
	bool is_pair = name[length] == 'p';
	const char *suffix = name + length + is_pair;
	suffix += strspn(suffix, "al");
	return (is_pair ? 2 : 1) * aarch64_size_of_letter(*(*suffix ? suffix : words->operands));
}

static bool uses_memory(const struct words *words)
{
	if (words_are(words, "dc"))
		return starts_with_any(words->operands, "zva gzva");
	// A load relative to the program counter has no brackets, and those of a lane follow no
	// space.
	return starts_with(words->mnemonic, "ld") ||
	       ((*words->operands == '[' || strstr(words->operands, " [")) &&
		!starts_with_any(words->mnemonic, "prf rprf adr"));
}

static void add_bytes(const struct words *words, struct op_work *work)
{
	const char *name = words->mnemonic;
	unsigned size = 0;
	if (starts_with_any(name, "ld st swp cas")) {
		size = atomic_size(words);
		bool is_atomic = size;
		if (!is_atomic)
			size = *words->operands == '{' ? list_size(words, work)
						       : register_size(words, work);
		work->loaded = (uint16_t)(is_atomic || *name == 'l' ? size : 0);
		work->stored = (uint16_t)(is_atomic || *name == 's' ? size : 0);
	}
	work->moves_more = !size;
}

struct op_work aarch64_work(const struct instruction *instruction)
{
	struct words words = words_of(instruction->text);
	// After SMSTART, the vectors of SVE have SME's length, and not the one that is measured.
	if (words_are(&words, ".inst smstart"))
		return (struct op_work){.moves_more = true, .flops_unknown = true};
	struct arithmetic arithmetic = aarch64_arithmetic_of(&words);
	struct op_work work = {
		.flops = (uint16_t)arithmetic.operations,
		.flops_unknown = arithmetic.is_unknown,
		.is_scalable = arithmetic.parts & 1u << MIX_SVE,
	};
	if (uses_memory(&words))
		add_bytes(&words, &work);
	work.is_masked =
		(work.flops || work.loaded || work.stored) && strstr(words.operands, ", p");
	return work;
}
