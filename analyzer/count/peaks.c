#include "count/peaks.h"

#include "base/text.h"

#include <math.h>

/** x86-64 tells the precision in the mnemonic, and AArch64 in the first register. */
static bool is_double(const struct words *words)
{
	const char *first = words->operands, *dot = strchr(first, '.');
	if (*words->mnemonic != 'f')
		return ends_with(words->mnemonic, "d");
	return dot ? dot[1 + strspn(dot + 1, "0123456789")] == 'd' : *first == 'd';
}

static double time_s(const struct count_roofs *roofs, uint64_t runs, uint64_t per_s)
{
	return per_s ? (double)runs * (double)roofs->threads / (double)per_s : 0;
}

void peak_times_add(struct peak_times *times, const struct count_roofs *roofs, const struct op *op,
		    uint64_t runs)
{
	unsigned parts = op->listed->parts;
	for (int width = 0; width < COUNT_VECTOR_WIDTHS; width++) {
		if (!(parts & 1u << (MIX_SCALAR + width)))
			continue;
		struct words words = words_of(op->listed->text);
		uint64_t multiplies = roofs->instructions_per_s[COUNT_PEAK_MULTIPLY][width],
			 any = roofs->instructions_per_s[COUNT_PEAK_ANY][width];
		times->any_s += time_s(roofs, runs, any > multiplies ? any : multiplies);
		if (parts & 1u << MIX_FMA || strstr(words.mnemonic, "mul"))
			times->multiply_s += time_s(roofs, runs, multiplies);
		// A square root is no faster than a division, but an estimate of one is.
		enum count_peak divide =
			is_double(&words) ? COUNT_PEAK_DIVIDE_DOUBLE : COUNT_PEAK_DIVIDE_SINGLE;
		if (parts & 1u << MIX_DIVIDE && !strstr(words.mnemonic, "rsqrt") &&
		    !strstr(words.mnemonic, "rcp") && !strstr(words.mnemonic, "recp"))
			times->divide_s +=
				time_s(roofs, runs, roofs->instructions_per_s[divide][width]);
	}
}

uint64_t peak_times_least_ns(const struct peak_times *times)
{
	return (uint64_t)(1e9 * fmax(times->any_s, fmax(times->multiply_s, times->divide_s)));
}
