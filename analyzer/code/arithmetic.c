#include "code/arithmetic.h"

#include "base/text.h"

#include <ctype.h>

#define FMA (1u << MIX_FMA)
#define DIVIDE (1u << MIX_DIVIDE)

static const struct arithmetic no_arithmetic = {0}, unknown_arithmetic = {.is_unknown = true};

/** Instructions that do the same number of operations for each lane of their result. */
struct family {
	const char *names;
	unsigned operations;
	unsigned parts;
	unsigned lane_bytes; // on x86-64, where a lane is not of the type that the name ends with
};

/** The last of the @families, which has no names, stands for all other instructions. */
static const struct family *family_of(const char *name, size_t length,
				      const struct family *families)
{
	while (families->names && !is_one_of(name, length, families->names))
		families++;
	return families;
}

static struct arithmetic x87_arithmetic(const struct words *words)
{
	static const struct family families[] = {
		{.names = "fadd faddp fiadd fsub fsubp fsubr fsubrp fisub fisubr fmul fmulp fimul "
			  "fscale",
		 .operations = 1},
		{.names = "fdiv fdivp fdivr fdivrp fidiv fidivr fsqrt",
		 .operations = 1,
		 .parts = DIVIDE},
		{0},
	};
	const char *name = words->mnemonic;
	const struct family *family = family_of(name, strlen(name), families);
	if (family->names)
		return (struct arithmetic){.parts = 1u << MIX_SCALAR | family->parts,
					   .operations = family->operations};
	// The remaining x87 arithmetic is sines, logarithms, remainders and the like.
	return starts_with_any(name,
			       "fld fst fild fist fbld fbstp fxch fcom fucom ficom fcmov ftst "
			       "fabs fchs frndint fxam fxtract fn fwait ffree fincstp "
			       "fdecstp frstor fxsave fxrstor femms")
		       ? no_arithmetic
		       : unknown_arithmetic;
}

/** DPPS and DPPD add up the products that their last operand selects, in each 16 bytes. */
static unsigned dot_product_operations(const struct words *words, unsigned lanes_in_16_bytes)
{
	const char *comma = strrchr(words->operands, ',');
	unsigned long selected = comma ? strtoul(comma + 1, NULL, 16) >> 4 : 0;
	unsigned products =
		(unsigned)__builtin_popcountl(selected & ((1u << lanes_in_16_bytes) - 1));
	return products ? 2 * products - 1 : 0;
}

/** For an instruction such as vaddpd, whose @stem, add, has this @length and then the type. */
static struct arithmetic x86_typed_arithmetic(const struct words *words, const char *stem,
					      size_t length)
{
	static const struct family families[] = {
		{.names = "add sub mul min max addsub hadd hsub rcp rcp14 rcp28 rsqrt rsqrt14 "
			  "rsqrt28 range minmax scalef reduce frcz dp",
		 .operations = 1},
		{.names = "div sqrt", .operations = 1, .parts = DIVIDE},
		{.names = "fmadd fmsub fnmadd fnmsub fmaddsub fmsubadd",
		 .operations = 2,
		 .parts = FMA},
		{.names = "4fmadd 4fnmadd", .operations = 8, .parts = FMA},
		// A lane of these is a pair of half-precision numbers, complex or to be summed.
		{.names = "fmulc fcmulc", .operations = 6, .lane_bytes = 4},
		{.names = "fmaddc fcmaddc", .operations = 8, .parts = FMA, .lane_bytes = 4},
		{.names = "dpbf16 dpph", .operations = 4, .parts = FMA, .lane_bytes = 4},
		{0},
	};
	const char *type = stem + length;
	if (length > 3 && is_one_of(type - 3, 3, "132 213 231"))
		length -= 3;
	const struct family *family = family_of(stem, length, families);
	if (!family->names)
		return unknown_arithmetic;

	enum mix_part vector_width = *type == 's'                     ? MIX_SCALAR
				     : strstr(words->operands, "zmm") ? MIX_512
				     : strstr(words->operands, "ymm") ? MIX_256
								      : MIX_128;
	unsigned bytes = vector_width == MIX_512 ? 64 : vector_width == MIX_256 ? 32 : 16;
	unsigned lane_bytes = family->lane_bytes ? family->lane_bytes
			      : type[1] == 'd'   ? 8
			      : type[1] == 's'   ? 4
						 : 2;
	unsigned operations =
		family->operations * (vector_width == MIX_SCALAR ? 1 : bytes / lane_bytes);
	if (is_one_of(stem, length, "dp"))
		operations = bytes / 16 * dot_product_operations(words, 16 / lane_bytes);
	return (struct arithmetic){.parts = 1u << vector_width | family->parts,
				   .operations = operations};
}

struct arithmetic x86_arithmetic_of(const struct words *words)
{
	if (words->mnemonic[0] == 'f')
		return x87_arithmetic(words);
	if (!strstr(words->operands, "mm"))
		return no_arithmetic;
	const char *stem = words->mnemonic + (words->mnemonic[0] == 'v');
	// The names of integer instructions and permutations start with P, but so do 3DNow!'s.
	if ((stem[0] == 'p' && stem[1] != 'f') ||
	    starts_with_any(stem,
			    "mov and or xor blend broadcast bcstne cmp com ucom cvt extr insert "
			    "shuf unpck round rndscale test gather scatter expand align "
			    "maskmov lddqu mpsadbw dbpsadbw aes sha sm3 sm4 gf2p8 loadiwkey "
			    "fpclass getexp getmant fixupimm tile tdpbs tdpbu"))
		return no_arithmetic;
	size_t length = strlen(stem);
	if (length > 2 && is_one_of(stem + length - 2, 2, "ss sd sh ps pd ph"))
		return x86_typed_arithmetic(words, stem, length - 2);
	if (length > 4 && ends_with(stem, "bf16"))
		return x86_typed_arithmetic(words, stem, length - 4);
	return unknown_arithmetic;
}

unsigned aarch64_size_of_letter(char letter)
{
	static const char letters[] = "bhswdxq";
	static const unsigned sizes[] = {1, 2, 4, 4, 8, 8, 16};
	const char *at = letter ? strchr(letters, letter) : NULL;
	return at ? sizes[at - letters] : 0;
}

struct aarch64_vector aarch64_first_vector(const char *operands)
{
	const char *dot = strchr(operands, '.'), *name = dot;
	while (name && name > operands && isalnum((unsigned char)name[-1]))
		name--;
	if (!name || !strchr("vz", *name))
		return (struct aarch64_vector){0};
	struct aarch64_vector vector = {
		.lanes = (unsigned)strtoul(dot + 1, NULL, 10),
		.element_bytes = aarch64_size_of_letter(dot[1 + count_digits(dot + 1)]),
		.is_sve = *name == 'z',
	};
	if (!vector.lanes && vector.element_bytes)
		vector.lanes = vector.is_sve ? SVE_GRANULE_BYTES / vector.element_bytes : 1;
	return vector;
}

bool aarch64_has_sve_register(const char *operands)
{
	for (const char *z = operands; z && (z = strchr(z, 'z')); z++)
		if (isdigit((unsigned char)z[1]))
			return true;
	return false;
}

/** Whether the last operand has narrower elements than the first. */
static bool is_widening(const struct words *words)
{
	const char *last = strrchr(words->operands, ',');
	return last && aarch64_first_vector(last).element_bytes <
			       aarch64_first_vector(words->operands).element_bytes;
}

struct arithmetic aarch64_arithmetic_of(const struct words *words)
{
	static const struct family families[] = {
		{.names = "fadd fsub fsubr fmul fmulx fnmul fmin fmax fminnm fmaxnm famin famax "
			  "fabd "
			  "faddp fminp fmaxp fminnmp fmaxnmp fadda faddv fminv fmaxv fminnmv "
			  "fmaxnmv fcadd frecpe frecpx frsqrte fscale ftsmul bfadd bfsub bfmul "
			  "bfmin bfmax bfminnm bfmaxnm",
		 .operations = 1},
		{.names = "fdiv fdivr fsqrt", .operations = 1, .parts = DIVIDE},
		{.names = "fclamp bfclamp", .operations = 2},
		{.names = "fmadd fmsub fnmadd fnmsub fmad fmsb fnmad fnmsb fmla fmls fnmla fnmls "
			  "fcmla frecps frsqrts ftmad fmlal fmlal2 fmlalb fmlalt fmlsl fmlsl2 "
			  "fmlslb fmlslt bfmla bfmls bfmlalb bfmlalt bfmlslb bfmlslt",
		 .operations = 2,
		 .parts = FMA},
		// Each lane of these gains a sum of two products, or of four.
		{.names = "bfdot fmmla", .operations = 4, .parts = FMA},
		{.names = "bfmmla", .operations = 8, .parts = FMA},
		{0},
	};
	const char *name = words->mnemonic;
	// Some atomic instructions add to a number in memory, or take the lesser of two.
	if (starts_with_any(name, "ldfadd ldfm ldbf stfadd stfm stbf"))
		return unknown_arithmetic;
	if (!starts_with_any(name, "f bf") ||
	    words_are(words, "bfc bfi bfm bfxil fabs fneg fcsel fexpa flogb ftssel fjcvtzs firstp "
			     "fcmp fcmpe fccmp fccmpe fcmeq fcmne fcmge fcmgt fcmle fcmlt fcmuo "
			     "facge facgt facle faclt fmov fdup fcpy") ||
	    strstr(name, "cvt") || starts_with(name, "frint"))
		return no_arithmetic;
	const struct family *family = family_of(name, strlen(name), families);
	// SME's tiles and groups of vectors have a length of their own.
	if (!family->names || starts_with_any(words->operands, "za {") ||
	    (words_are(words, "fmmla") && is_widening(words)))
		return unknown_arithmetic;

	// A scalar operation may read one lane of a vector, so the destination decides the width.
	enum mix_part vector_width = aarch64_has_sve_register(words->operands) ? MIX_SVE
				     : words->operands[0] == 'v'               ? MIX_NEON
									       : MIX_SCALAR;
	unsigned lanes = aarch64_first_vector(words->operands).lanes;
	// Reducing a vector takes one operation fewer than it has lanes. For SVE that is not so
	// much for each granule, but those instructions are predicated, and so have only an upper
	// bound.
	if (vector_width == MIX_SCALAR)
		lanes = ends_with(name, "v") && !words_are(words, "fdiv") && lanes ? lanes - 1 : 1;
	return (struct arithmetic){.parts = 1u << vector_width | family->parts,
				   .operations = lanes * family->operations};
}
