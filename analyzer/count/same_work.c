#include "count/same_work.h"

#include "base/text.h"
#include "count/clocks.h"

#include <math.h>

/** The ratios of time, counted over recorded, within which work is taken to be the same. */
struct tolerance {
	double least;
	double most; // once the time that the samples put down to counting is taken off
};

// On a shared virtual machine, the CPU time of one program varies by up to a factor of 1.6.
// Counting also slows code by more than its samples show, and a single small function by most.
static const struct tolerance usual_tolerance = {.least = 0.5, .most = 3};
static const struct tolerance function_tolerance = {.least = 0.4, .most = 6};

// A run that was started in another way gets less benefit of the doubt.
static const struct tolerance strict_tolerance = {.least = 0.75, .most = 1.5};

// Without samples, all the time of the processes is compared: waiting and counting included.
static const struct tolerance unsampled_tolerance = {.least = 0.5, .most = 5};

// A number of samples may be off by this many standard deviations, about once in 30,000 times.
#define SIGMAS 4

// Starting a process takes this much more or less time when it is recorded than when it is counted.
#define START_NS 5e6

// Counting makes a fixed amount of work take longer. If a job that reads the clock was no longer
// all the same, the clock may have ended it. The more of the samples fall to counting, the less
// likely it is that chance made the times agree. That share overstates the cost, since much of it
// overlaps.
static const struct deadline_sign {
	double least_overhead;
	double most_time_difference;
	bool is_sure; // If false, the counts are only marked as lower bounds.
} deadline_signs[] = {
	{.least_overhead = 0.3, .most_time_difference = 0.03, .is_sure = true},
	{.least_overhead = 0.15, .most_time_difference = 0.002, .is_sure = true},
	{.least_overhead = 0.03, .most_time_difference = 0.005, .is_sure = false},
};

// A recorded run that waited for a CPU for this share of its CPU time was slowed by chance, perhaps
// by as much as counting slows the other. Its wall time is then sure evidence only where it agrees
// more closely than chance often does.
#define BUSY_WAIT_SHARE 0.1
#define MOST_SURE_DIFFERENCE_IF_BUSY 0.002

static bool agree(double counted_ns, double recorded_ns, double share)
{
	return fabs(counted_ns - recorded_ns) <= share * recorded_ns + START_NS;
}

enum deadline_evidence deadline_evidence_of(const struct run_times *times)
{
	bool was_busy = times->recorded_run_queue_ns > BUSY_WAIT_SHARE * times->recorded_cpu_ns;
	enum deadline_evidence evidence = DEADLINE_UNSEEN;
	for (size_t i = 0; i < COUNT_OF(deadline_signs); i++) {
		const struct deadline_sign *sign = &deadline_signs[i];
		double share = sign->most_time_difference;
		bool cpu_agrees = agree(times->counted_cpu_ns, times->recorded_cpu_ns, share);
		if (times->overhead < sign->least_overhead ||
		    !(cpu_agrees || agree(times->counted_wall_ns, times->recorded_wall_ns, share)))
			continue;
		if (sign->is_sure &&
		    (cpu_agrees || !was_busy || share <= MOST_SURE_DIFFERENCE_IF_BUSY))
			return DEADLINE_SURE;
		evidence = DEADLINE_POSSIBLE;
	}
	return evidence;
}

/**
 * Whether @samples are too few or too many for the @expected number. Each of @threads may have
 * ended just before its next sample.
 */
static bool is_outside(struct tolerance tolerance, const struct function_samples *samples,
		       double expected, double threads)
{
	double error = SIGMAS * sqrt(fmax(samples->all, 1));
	return samples->all + error + threads < tolerance.least * expected ||
	       samples->all - samples->added - error >
		       tolerance.most * (expected + SIGMAS * sqrt(expected + 1));
}

static char *describe_times(const char *what, double counted_ns, double recorded_ns)
{
	return xformat("%s took %.3g s of CPU time when counted, and %.3g s when recorded", what,
		       1e-9 * counted_ns, 1e-9 * recorded_ns);
}

/** Returns how the times differ too much, or NULL. The caller frees it. */
static char *compare_times(struct work_comparison *comparison, const struct counting *counting,
			   const struct recorded_job *job, const struct count_results *results)
{
	const struct profile *profile = counting->profile;
	struct function_samples samples = {0};
	double recorded_ns = 0, period_ns = (double)job->sample_period_ns;
	ARRAY_EACH(function, &counting->functions) {
		if (function->refusal)
			continue;
		struct function_samples own = samples_of_function(counting, results, function);
		samples.all += own.all;
		samples.added += own.added;
		recorded_ns += (double)function->hot->self_ns;
	}
	bool differs = recorded_job_differs(job, profile, results);
	// The counting run is sampled in user mode only, so recorded times must not hold the
	// kernel's.
	if (period_ns && !results->lacks_samples &&
	    !is_one_of(profile->summary.kernel_time, strlen(profile->summary.kernel_time),
		       "callers mixed")) {
		comparison->period_ns = period_ns;
		comparison->pace = samples.all * period_ns / fmax(recorded_ns, 1);
		if (is_outside(differs ? strict_tolerance : usual_tolerance, &samples,
			       recorded_ns / period_ns, comparison->threads))
			return describe_times("its hot code", samples.all * period_ns, recorded_ns);
	} else {
		double all_ns = profile_total_ns(profile), start_ns = START_NS * results->processes;
		double least = differs ? strict_tolerance.least : unsampled_tolerance.least;
		if ((!results->has_forks && (double)results->cpu_ns + start_ns < least * all_ns) ||
		    (double)results->cpu_ns - start_ns > unsampled_tolerance.most * all_ns)
			return describe_times("it", (double)results->cpu_ns, all_ns);
	}

	// Without samples, the overhead is not known to be either large or none.
	const struct deadline_sign *weakest = &deadline_signs[COUNT_OF(deadline_signs) - 1];
	double overhead = samples.all > 0 ? samples.added / samples.all : weakest->least_overhead;
	uint64_t run_queue_ns = profile->summary.run_queue_ns;
	enum deadline_evidence evidence = deadline_evidence_of(&(struct run_times){
		.overhead = overhead,
		.recorded_cpu_ns = profile_total_ns(profile),
		.recorded_wall_ns = (double)job->wall_ns,
		.recorded_run_queue_ns = run_queue_ns == UNKNOWN ? 0 : (double)run_queue_ns,
		.counted_cpu_ns = (double)results->cpu_ns,
		.counted_wall_ns = (double)results->wall_ns});
	if (evidence == DEADLINE_UNSEEN || !clock_may_end_job(counting, results))
		return NULL;
	if (evidence == DEADLINE_SURE)
		return xstrdup(
			"it reads the clock, and took just as long although counting slowed it, "
			"so it seems to run for a fixed time");
	comparison->may_do_less = "the job may run for a fixed time, and so do less when counted";
	return NULL;
}

struct work_comparison work_comparison_new(struct counting *counting,
					   const struct recorded_job *job,
					   const struct count_results *results,
					   const char *reused_file)
{
	struct work_comparison comparison = {.threads = (double)results->threads};
	AUTO_FREE char *cause =
		reused_file ? xformat("it read %s, which the recorded run had written", reused_file)
			    : compare_times(&comparison, counting, job, results);
	if (!cause)
		return comparison;
	comparison.difference = "the counting run did other work than the recorded one";
	warning_advise(
		warning_add(&counting->profile->counting.warnings, "counted_other_work",
			    "the counting run did other work than the recorded one, and so gives "
			    "no rates: %s.",
			    cause),
		"Count again from the state that the recording began in, with a fixed number "
		"of steps.");
	return comparison;
}

const char *work_comparison_judge(const struct work_comparison *comparison,
				  const struct counted_function *function,
				  const struct function_counts *counts,
				  const struct function_samples *samples)
{
	if (comparison->difference)
		return comparison->difference;
	bool may_have_run = function->has_unknown_entries;
	for (uint32_t block = 0; block < function->flow.blocks.count; block++)
		may_have_run |= counts->least_runs[block] || counts->original[block].runs;
	if (function->hot->self_ns && !may_have_run)
		return "it ran when recorded, and not when counted";
	if (!comparison->period_ns)
		return NULL;
	struct tolerance tolerance = {.least = function_tolerance.least * fmin(comparison->pace, 1),
				      .most = function_tolerance.most};
	return is_outside(tolerance, samples,
			  (double)function->hot->self_ns / comparison->period_ns,
			  comparison->threads)
		       ? "its time in the counting run is far from the recorded one"
		       : NULL;
}
