// Products and quotients in scalar code, Neon and SVE, and the flags that tell of subnormal
// numbers.

#include "arch/arch.h"

#include <signal.h>
#include <string.h>

enum {
	FPSR_UNDERFLOW_SEEN = 1 << 3,
	FPCR_FLUSH_TO_ZERO = 1 << 24,
};

// These are the fields that name an instruction's sources.
enum {
	D = 1,
	N = 2,
	A = 4,
	M = 8,
};

// Bit 22 chooses double precision in all of these. Only the first lane of an SVE instruction is
// looked at, since the others may be inactive.
static const struct form {
	uint32_t mask;
	uint32_t bits;
	uint8_t sources;
	bool is_neon;
} forms[] = {
	{0xffa0ec00, 0x1e200800, N | M, false},     // fmul, fdiv
	{0xffa0fc00, 0x1e208800, N | M, false},     // fnmul
	{0xff800000, 0x1f000000, N | M | A, false}, // fmadd and its kin
	{0xbfa0dc00, 0x2e20dc00, N | M, true},      // fmul, fdiv
	{0xbf20fc00, 0x0e20cc00, D | N | M, true},  // fmla, fmls
	{0xbf80f400, 0x0f809000, N, true},          // fmul by element
	{0xbf80b400, 0x0f801000, D | N, true},      // fmla and fmls by element
	{0xffa0fc00, 0x65800800, N | M, false},     // SVE fmul
	{0xffbfe000, 0x65828000, D | N, false},     // SVE fmul, predicated
	{0xffbee000, 0x658c8000, D | N, false},     // SVE fdiv, fdivr
	{0xffa00000, 0x65a00000, D | N | M, false}, // SVE fmla, fmad and their kin
};

bool arch_decode_product(const uint8_t *code, struct arch_product *product)
{
	uint32_t word;
	memcpy(&word, code, sizeof word);
	for (const struct form *form = forms; form < forms + sizeof forms / sizeof *forms; form++) {
		if ((word & form->mask) != form->bits)
			continue;
		uint8_t lane_size = word >> 22 & 1 ? 8 : 4;
		uint8_t size = word >> 30 & 1 ? ARCH_VECTOR_SIZE : ARCH_VECTOR_SIZE / 2;
		*product = (struct arch_product){.result = 1u << (word & 31),
						 .length = sizeof word,
						 .lane_size = lane_size,
						 .lanes = form->is_neon ? size / lane_size : 1};
		static const uint8_t shifts[] = {0, 5, 10, 16}; // of D, N, A and M
		for (unsigned field = 0; field < sizeof shifts; field++)
			if (form->sources >> field & 1)
				product->sources |= 1u << (word >> shifts[field] & 31);
		return true;
	}
	return false;
}

const uint8_t *arch_vectors_after_underflow(const ucontext_t *context)
{
	// Linux puts this record first.
	const struct fpsimd_context *state = (const void *)context->uc_mcontext.__reserved;
	if (state->head.magic != FPSIMD_MAGIC || !(state->fpsr & FPSR_UNDERFLOW_SEEN) ||
	    state->fpcr & FPCR_FLUSH_TO_ZERO)
		return NULL;
	return (const uint8_t *)state->vregs;
}
