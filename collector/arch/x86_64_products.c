// Products and quotients in SSE, AVX and AVX-512, and the flags that tell of subnormal numbers.

#include "arch/arch.h"

enum {
	MXCSR_DENORMAL_SEEN = 1 << 1,
	MXCSR_UNDERFLOW_SEEN = 1 << 4,
	MXCSR_DENORMALS_ARE_ZERO = 1 << 6,
};

// The prefixes that choose an instruction's type, numbered as VEX does.
enum type {
	PACKED_SINGLE,
	PACKED_DOUBLE,
	SCALAR_SINGLE,
	SCALAR_DOUBLE,
};

enum {
	MAP_0F = 1,
	MAP_0F38 = 2,
	OPCODE_MULTIPLY = 0x59,
	OPCODE_DIVIDE = 0x5e,
};

/** What the bytes before an opcode say. */
struct prefixes {
	unsigned length;
	unsigned map;
	enum type type;
	bool is_wide;
	bool is_legacy;    // The instruction has two operands, and no `third`.
	unsigned reg_high; // the upper bits of the registers' numbers
	unsigned rm_high;
	unsigned third;
};

static struct prefixes read_legacy_prefixes(const uint8_t *code)
{
	enum type type = code[0] == 0x66   ? PACKED_DOUBLE
			 : code[0] == 0xf3 ? SCALAR_SINGLE
			 : code[0] == 0xf2 ? SCALAR_DOUBLE
					   : PACKED_SINGLE;
	unsigned at = type != PACKED_SINGLE;
	unsigned rex = (code[at] & 0xf0) == 0x40 ? code[at++] : 0;
	return (struct prefixes){.length = at + 1,
				 .map = code[at] == 0x0f ? MAP_0F : 0,
				 .type = type,
				 .is_legacy = true,
				 .reg_high = rex & 4 ? 8 : 0,
				 .rm_high = rex & 1 ? 8 : 0};
}

static struct prefixes read_prefixes(const uint8_t *code)
{
	bool is_short = code[0] == 0xc5, is_evex = code[0] == 0x62;
	if (!is_short && !is_evex && code[0] != 0xc4)
		return read_legacy_prefixes(code);
	// VEX and EVEX store the bits of registers inverted.
	unsigned last = code[is_short ? 1 : 2];
	struct prefixes prefixes = {.length = is_short ? 2 : 3 + is_evex,
				    .map = is_short ? MAP_0F : code[1] & (is_evex ? 0x0f : 0x1f),
				    .type = last & 3,
				    .is_wide = !is_short && last & 0x80,
				    .reg_high = code[1] & 0x80 ? 0 : 8,
				    .rm_high = is_short || code[1] & 0x20 ? 0 : 8,
				    .third = ~last >> 3 & 15};
	if (is_evex) {
		prefixes.reg_high |= code[1] & 0x10 ? 0 : 16;
		prefixes.rm_high |= code[1] & 0x40 ? 0 : 16;
		prefixes.third |= code[3] & 0x08 ? 0 : 16;
	}
	return prefixes;
}

/** The length of the ModRM byte at @code, with the index and the displacement that it calls for. */
static unsigned operand_length(const uint8_t *code)
{
	unsigned mode = code[0] >> 6;
	if (mode == 3)
		return 1;
	bool has_index = (code[0] & 7) == 4;
	bool is_absolute = mode == 0 && (code[has_index] & 7) == 5;
	return 1u + has_index + (mode == 2 || is_absolute ? 4 : mode);
}

bool arch_decode_product(const uint8_t *code, struct arch_product *product)
{
	struct prefixes prefixes = read_prefixes(code);
	const uint8_t *operand = code + prefixes.length + 1;
	unsigned opcode = code[prefixes.length];
	bool is_fused = prefixes.map == MAP_0F38 && prefixes.type == PACKED_DOUBLE &&
			opcode >= 0x90 && opcode < 0xc0 && (opcode & 15) >= 6;
	if (!is_fused &&
	    (prefixes.map != MAP_0F || (opcode != OPCODE_MULTIPLY && opcode != OPCODE_DIVIDE)))
		return false;

	bool is_scalar = is_fused ? (opcode & 9) == 9 : prefixes.type >= SCALAR_SINGLE;
	bool is_double = is_fused ? prefixes.is_wide : prefixes.type & 1;
	uint32_t result = 1u << (prefixes.reg_high | (*operand >> 3 & 7));
	uint32_t sources = (is_fused || prefixes.is_legacy ? result : 0) |
			   (prefixes.is_legacy ? 0 : 1u << prefixes.third) |
			   (*operand >> 6 == 3 ? 1u << (prefixes.rm_high | (*operand & 7)) : 0);
	// The registers that AVX-512 added lie elsewhere in the context, and are not looked at.
	const uint32_t saved = 0xffff;
	uint8_t lane_size = is_double ? 8 : 4;
	*product = (struct arch_product){
		.sources = sources & saved,
		.result = result & saved,
		.length = (uint8_t)(prefixes.length + 1 + operand_length(operand)),
		.lane_size = lane_size,
		.lanes = is_scalar ? 1 : ARCH_VECTOR_SIZE / lane_size};
	return true;
}

const uint8_t *arch_vectors_after_underflow(const ucontext_t *context)
{
	const struct _libc_fpstate *state = context->uc_mcontext.fpregs;
	if (!state || !(state->mxcsr & (MXCSR_DENORMAL_SEEN | MXCSR_UNDERFLOW_SEEN)) ||
	    state->mxcsr & MXCSR_DENORMALS_ARE_ZERO)
		return NULL;
	return (const uint8_t *)state->_xmm;
}
