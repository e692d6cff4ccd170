#include "sigsafe/subnormal.h"

#include "arch/arch.h"
#include "sigsafe/sys.h"

#include <string.h>

static bool is_subnormal(const uint8_t *lane, size_t size)
{
	uint64_t bits = 0;
	memcpy(&bits, lane, size);
	uint64_t magnitude = bits & ((1ull << (8 * size - 1)) - 1);
	unsigned fraction_bits = size == sizeof(double) ? 52 : 23;
	return magnitude && !(magnitude >> fraction_bits);
}

static bool any_is_subnormal(const uint8_t *vectors, uint32_t registers,
			     const struct arch_product *product)
{
	for (; registers; registers >>= 1, vectors += ARCH_VECTOR_SIZE)
		for (size_t lane = 0; registers & 1 && lane < product->lanes; lane++)
			if (is_subnormal(vectors + lane * product->lane_size, product->lane_size))
				return true;
	return false;
}

bool subnormal_is_in_use(const ucontext_t *context)
{
	const uint8_t *vectors = arch_vectors_after_underflow(context);
	if (!vectors)
		return false;
	uintptr_t registers[ARCH_MAX_REGISTERS];
	arch_read_registers(context, registers);
	uint8_t code[2 * ARCH_LONGEST_PRODUCT];
	if (!sys_read_memory(code, registers[arch.pc] - ARCH_LONGEST_PRODUCT, sizeof code))
		return false;

	const uint8_t *next = code + ARCH_LONGEST_PRODUCT;
	struct arch_product product;
	if (arch_decode_product(next, &product) &&
	    any_is_subnormal(vectors, product.sources, &product))
		return true;
	// The longest reading comes first, since a shorter one would lack the instruction's
	// prefixes.
	for (const uint8_t *start = code; start < next; start++)
		if (arch_decode_product(start, &product) && start + product.length == next)
			return any_is_subnormal(vectors, product.sources | product.result,
						&product);
	return false;
}
