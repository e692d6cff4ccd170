#include "finish/unsampled.h"

#include "base/buffer.h"

static uint64_t take(uint64_t *left_ns, uint64_t wanted_ns)
{
	uint64_t taken_ns = wanted_ns < *left_ns ? wanted_ns : *left_ns;
	*left_ns -= taken_ns;
	return taken_ns;
}

struct time_split split_thread_time(const struct raw_thread *thread, uint64_t sampled_ns,
				    uint64_t period_ns)
{
	struct time_split split = {.scale = 1};
	uint64_t left_ns = thread->cpu_ns;
	split.gap_ns[GAP_START] = take(&left_ns, thread->early_ns);

	// perf's clock runs on while a hypervisor has the CPU; the thread's own does not.
	uint64_t counted_ns = sampled_ns + thread->lost_ns;
	if (counted_ns > left_ns)
		split.scale = (double)left_ns / (double)counted_ns;
	take(&left_ns, (uint64_t)((double)sampled_ns * split.scale));
	split.gap_ns[GAP_LOST] = take(&left_ns, thread->lost_ns);

	if (thread->source == RAW_SOURCE_NONE)
		split.gap_ns[GAP_NO_ENGINE] = take(&left_ns, left_ns);
	if (thread->source == RAW_SOURCE_PERF_USER)
		split.kernel_ns = take(&left_ns, thread->system_ns);
	if (thread->periods.flat.longest_ns > period_ns)
		period_ns = thread->periods.flat.longest_ns;
	if (thread->source == RAW_SOURCE_TIMER)
		period_ns += LONGEST_TICK_NS;
	split.gap_ns[GAP_SHORT_THREAD] = take(&left_ns, period_ns);
	// Even an event that includes the kernel is stopped for the middle of each context switch.
	if (thread->source == RAW_SOURCE_PERF_KERNEL)
		split.kernel_ns = take(&left_ns, thread->system_ns);
	split.gap_ns[thread->flags & RAW_THREAD_OVERFLOWED ? GAP_LOST : GAP_OTHER] += left_ns;
	return split;
}

void unsampled_warn(const uint64_t gap_ns[GAPS], uint64_t total_ns, warning_list *warnings)
{
	static const char *const reasons[GAPS] = {
		[GAP_START] = "before sampling began, in the loader and at the start of threads (a "
			      "longer run makes it smaller)",
		[GAP_SHORT_THREAD] =
			"in threads, or ends of threads, shorter than a sampling period "
			"(raise --rate)",
		[GAP_LOST] = "in samples that were lost, while the ring was full or the sampling "
			     "signal blocked (lower --rate)",
		[GAP_NO_ENGINE] =
			"in threads for which no engine could start (see `crossprof doctor`)",
		[GAP_UNSEEN_THREAD] = "in threads not started by pthread_create and not found, or "
				      "while threads were "
				      "made and destroyed",
		[GAP_WITHHELD] =
			"in short threads or bursts on a shared CPU, whose samples are withheld "
			"since they keep step with the timer engine's tick (use idle "
			"cores, or the perf engine)",
		[GAP_OTHER] =
			"in context switches and other kernel work that no sample saw (pin the "
			"threads, and run no more than there are cores)",
	};
	uint64_t unsampled_ns = 0;
	for (int gap = 0; gap < GAPS; gap++)
		unsampled_ns += gap_ns[gap];
	if (unsampled_ns <= total_ns / 100)
		return;

	AUTO_BUFFER struct buffer text = {0};
	buffer_format(&text, "%.1f%% of the CPU time is unsampled",
		      100.0 * (double)unsampled_ns / (double)total_ns);
	const char *separator = ", chiefly ";
	for (int gap = 0; gap < GAPS; gap++) {
		if (gap_ns[gap] < unsampled_ns / 8)
			continue;
		buffer_format(&text, "%s%.1f%% %s", separator,
			      100.0 * (double)gap_ns[gap] / (double)total_ns, reasons[gap]);
		separator = "; ";
	}
	warning_add(warnings, "unsampled", "%s.", text.bytes);
}
