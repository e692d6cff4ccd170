// The few instructions that the analyser reads for itself: those that form an address.
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t word_at(const uint8_t *bytes)
{
	uint32_t word;
	memcpy(&word, bytes, sizeof word);
	return word;
}

/** The low @bits of @value, as a signed offset to add to an address. */
static inline uint64_t sign_extend(uint64_t value, unsigned bits)
{
	uint64_t sign = 1ull << (bits - 1);
	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/** The immediate of AArch64's ADR or ADRP. */
static inline uint64_t adr_offset(uint32_t instruction)
{
	return sign_extend((instruction >> 5 & 0x7ffff) << 2 | (instruction >> 29 & 3), 21);
}

/** The page that AArch64's @instruction at @address forms, or 0 if it is no ADRP. */
static inline uint64_t adrp_page(uint32_t instruction, uint64_t address)
{
	if ((instruction & 0x9f000000) != 0x90000000)
		return 0;
	return (address & ~0xfffull) + (adr_offset(instruction) << 12);
}
