// The floating-point arithmetic of one instruction, by the definitions in the processors' manuals.
//
// Each instruction that can touch a floating-point number is listed, either with its operations or
// as having none. One that is in neither list, such as that of a newer processor, is unknown.
#pragma once

#include "code/instruction_words.h"
#include "profile/mix.h"

#define SVE_GRANULE_BYTES 16

struct arithmetic {
	unsigned parts;      // the vector width, and MIX_FMA or MIX_DIVIDE
	unsigned operations; // with all lanes on; for MIX_SVE, in each granule of a register
	bool is_unknown; // The instruction may do arithmetic, but its text does not tell how much.
};

struct arithmetic x86_arithmetic_of(const struct words *words);
struct arithmetic aarch64_arithmetic_of(const struct words *words);

/** The bytes of the AArch64 element or register that @letter stands for, or 0. */
unsigned aarch64_size_of_letter(char letter);

/** An AArch64 vector register, such as v1.4s, v1.d[1] or z0.d. */
struct aarch64_vector {
	unsigned lanes; // in each granule for SVE; 0 if there is no such register
	unsigned element_bytes;
	bool is_sve;
};

struct aarch64_vector aarch64_first_vector(const char *operands);

/** Whether @operands, which may be NULL, name one of SVE's vector registers. */
bool aarch64_has_sve_register(const char *operands);
