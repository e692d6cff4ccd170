#include "finish/period_sums.h"

#include <math.h>

static void add(struct period_sum *sum, struct raw_period period, double steady_ns, double cpu_ns)
{
	sum->squares += cpu_ns * (period.longest_ns ? period.mean_ns : steady_ns);
	if (period.longest_ns > sum->longest_ns)
		sum->longest_ns = period.longest_ns;
}

void period_sums_add(struct period_sums *sums, const struct thread_summary *thread,
		     int64_t path_rate_hz)
{
	if (!thread->samples)
		return;
	double cpu_ns = (double)thread->cpu_ns;
	sums->cpu_ns += cpu_ns;
	add(&sums->flat, thread->flat_period, cpu_ns / (double)thread->samples, cpu_ns);
	add(&sums->paths, thread->path_period, path_rate_hz > 0 ? 1e9 / (double)path_rate_hz : 0,
	    cpu_ns);
}

static struct sample_period period_of(const struct period_sum *sum, double cpu_ns)
{
	if (!sum->longest_ns || !(cpu_ns > 0))
		return (struct sample_period){0};
	double mean_ns = fmin(sum->squares / cpu_ns, UINT32_MAX);
	return (struct sample_period){(uint64_t)mean_ns,
				      (uint64_t)fmax((double)sum->longest_ns, mean_ns)};
}

void period_sums_store(const struct period_sums *sums, struct profile_summary *summary)
{
	summary->flat_period = period_of(&sums->flat, sums->cpu_ns);
	summary->path_period = period_of(&sums->paths, sums->cpu_ns);
}
