#include "base/text.h"
#include "count/arch/machine.h"

#include <ctype.h>

#define GRANULE 16 // of SVE's registers

/** The bytes of the element or register that @letter stands for. */
static int size_of_letter(char letter)
{
	static const char letters[] = "bhswdxq";
	static const int sizes[] = {1, 2, 4, 4, 8, 8, 16};
	const char *at = letter ? strchr(letters, letter) : NULL;
	return at ? sizes[at - letters] : 0;
}

/** The first vector register among some operands, such as v1.4s, v1.d[1] or z0.d. */
struct vector {
	int lanes;   // in 16 bytes for SVE; 0 if there is no such register
	int element; // in bytes
	bool is_sve;
};

static struct vector first_vector(const char *operands)
{
	const char *dot = strchr(operands, '.'), *name = dot;
	while (name && name > operands && isalnum((unsigned char)name[-1]))
		name--;
	if (!name || !strchr("vz", *name))
		return (struct vector){0};
	struct vector vector = {(int)strtol(dot + 1, NULL, 10),
				size_of_letter(dot[1 + count_digits(dot + 1)]), *name == 'z'};
	if (!vector.lanes && vector.element)
		vector.lanes = vector.is_sve ? GRANULE / vector.element : 1;
	return vector;
}

static void add_flops(const struct instruction *instruction, const struct words *words,
		      struct op_work *work)
{
	unsigned widths = 1u << MIX_SCALAR | 1u << MIX_NEON | 1u << MIX_SVE;
	if (!(instruction->parts & widths))
		return;
	struct vector vector = first_vector(words->operands);
	bool is_reduction = ends_with(words->mnemonic, "v");
	int lanes = instruction->parts & 1u << MIX_SCALAR && !is_reduction ? 1 : vector.lanes;
	work->flops = (uint16_t)(lanes * (instruction->parts & 1u << MIX_FMA ? 2 : 1));
	work->is_scalable = vector.is_sve;
}

/** The bytes of LD1 to LD4, ST1 to ST4 and their SVE forms, whose operands start with a list. */
static int list_size(const struct words *words, struct op_work *work)
{
	const char *list = words->operands, *end = strchrnul(list, '}'),
		   *dash = memchr(list, '-', (size_t)(end - list));
	int registers =
		dash ? (int)(strtol(dash + 2, NULL, 10) - strtol(list + 2, NULL, 10) + 32) % 32 + 1
		     : 1;
	for (const char *at = list; at < end; at++)
		registers += *at == ',';
	struct vector vector = first_vector(list);
	const char *name = words->mnemonic;
	if (!vector.is_sve)
		return registers * vector.element * (ends_with(name, "r") ? 1 : vector.lanes);
	int element = size_of_letter(name[strlen(name) - 1]);
	if (starts_with(name, "ld1r"))
		return starts_with(name, "ld1rq")   ? GRANULE
		       : starts_with(name, "ld1ro") ? 2 * GRANULE
						    : element;
	work->is_scalable = true;
	return registers * vector.lanes * element;
}

static int register_size(const struct words *words, struct op_work *work)
{
	const char *name = words->mnemonic;
	char kind = *words->operands;
	if (kind == 'z' || kind == 'p') {
		work->is_scalable = true;
		return kind == 'z' ? GRANULE : GRANULE / 8;
	}
	int size = ends_with(name, "sw") ? 4
		   : strchr("bh", name[strlen(name) - 1]) && kind != 'q'
			   ? size_of_letter(name[strlen(name) - 1])
			   : size_of_letter(kind);
	return size * (starts_with_any(name, "ldp stp ldnp stnp casp") ? 2 : 1);
}

static void add_bytes(const struct words *words, struct op_work *work)
{
	const char *name = words->mnemonic;
	work->moves_more = starts_with_any(name, "cpyf cpyp cpym cpye setp setm sete") ||
			   (words_are(words, "dc") && starts_with(words->operands, "zva"));
	if (!starts_with_any(name, "ld st swp cas") || !strchr(words->operands, '['))
		return;
	int size = *words->operands == '{' ? list_size(words, work) : register_size(words, work);
	bool is_atomic = starts_with_any(name, "swp cas") ||
			 starts_with_any(name + 2, "add clr eor set smax smin umax umin");
	work->loaded = (uint16_t)(is_atomic || *name == 'l' ? size : 0);
	work->stored = (uint16_t)(is_atomic || *name == 's' ? size : 0);
}

struct op_work aarch64_work(const struct instruction *instruction)
{
	struct words words = words_of(instruction->text);
	struct op_work work = {0};
	add_flops(instruction, &words, &work);
	add_bytes(&words, &work);
	work.is_masked = work.is_scalable && strstr(words.operands, ", p");
	return work;
}
