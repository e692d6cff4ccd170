#include "profile/sampling_error.h"

#include <math.h>

#define DEFAULT_PATH_RATE_HZ 100

static struct sample_period steady(double period_ns)
{
	return (struct sample_period){(uint64_t)period_ns, (uint64_t)period_ns};
}

struct sample_period profile_flat_period(const struct profile *profile)
{
	const struct profile_summary *summary = &profile->summary;
	if (summary->flat_period.longest_ns)
		return summary->flat_period;
	return steady(summary->samples ? profile_total_ns(profile) / (double)summary->samples : 0);
}

struct sample_period profile_path_period(const struct profile_summary *summary)
{
	if (summary->path_period.longest_ns)
		return summary->path_period;
	uint64_t rate_hz = summary->path_rate_hz ? summary->path_rate_hz : DEFAULT_PATH_RATE_HZ;
	return steady(1e9 / (double)rate_hz);
}

double sampling_variance(struct sample_period period, double part_s, double whole_s)
{
	return fmin(part_s * (double)period.longest_ns,
		    fmax(whole_s, part_s) * (double)period.mean_ns) /
	       1e9;
}

double sampling_variance_of_share(struct sample_period period, double part_s, double whole_s)
{
	// A sample's variance is largest where it has an even chance of falling in the part.
	return fmin(fmax(part_s * (1 - part_s / whole_s), 0) * (double)period.longest_ns,
		    whole_s / 4 * (double)period.mean_ns) /
	       1e9;
}
