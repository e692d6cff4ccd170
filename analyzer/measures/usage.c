#include "measures/usage.h"

#include <math.h>

static double known(const struct run *run, uint64_t value)
{
	return run->imported || value == UNKNOWN ? NAN : (double)value;
}

struct usage usage_of(const variant_list *variants, uint32_t variant)
{
	struct usage usage = {0};
	double runs = variants->items[variant].runs;
	EACH_RUN(index, variants, variant) {
		const struct run *run = &variants->runs.items[index];
		const struct profile_summary *summary = &run->profile.summary;
		double peak_bytes = known(run, summary->peak_memory_bytes);
		if (isnan(peak_bytes) || peak_bytes > usage.peak_memory_bytes)
			usage.peak_memory_bytes = peak_bytes;
		usage.page_faults += known(run, summary->page_faults) / runs;
		usage.repeated_faults += known(run, summary->repeated_faults) / runs;
		usage.system_s += known(run, summary->system_ns) / 1e9 / runs;
	}
	// These are not kept over time, so those of a stretch are unknown.
	if (variants->stretch.is_cut)
		usage.page_faults = usage.repeated_faults = usage.system_s = NAN;
	usage.page_faults = round(usage.page_faults);
	return usage;
}
