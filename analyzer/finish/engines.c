#include "finish/engines.h"

#include "base/text.h"

#include <errno.h>

void engines_note(struct engines *engines, const struct process *process,
		  const struct thread_summary *thread)
{
	engines->threads++;
	engines->by_source[thread->source]++;
	engines->slowed += (thread->flags & RAW_THREAD_SLOWED) != 0;
	engines->no_unwinder |= process->lacks_unwinder;

	struct obstacle *obstacle = &engines->obstacles[thread->obstacle];
	obstacle->threads++;
	obstacle->unsampled_threads += thread->source == RAW_SOURCE_NONE;
	// Keeping the largest values makes the result independent of the order of the threads.
	if (thread->obstacle_errno > obstacle->error)
		obstacle->error = thread->obstacle_errno;
	if (process->paranoid > obstacle->paranoid)
		obstacle->paranoid = process->paranoid;
}

static void warn_of_obstacle(const struct engines *engines, enum raw_obstacle kind,
			     warning_list *warnings)
{
	const struct obstacle *obstacle = &engines->obstacles[kind];
	AUTO_BUFFER struct buffer text = {0};
	const char *remedy = "`crossprof doctor` on that host says more.";
	if (kind == RAW_OBSTACLE_LOCKED_MEMORY) {
		buffer_add(&text, "perf's rings would have used the job's locked memory");
		remedy = "A larger kernel.perf_event_mlock_kb gives every thread a ring.";
	} else if (kind == RAW_OBSTACLE_TIMER) {
		buffer_format(&text, "timer_create failed (%s)", strerror((int)obstacle->error));
		remedy = "Raise `ulimit -i`.";
	} else if (obstacle->paranoid > 2 && obstacle->error == EACCES) {
		buffer_format(&text, "perf_event is denied (perf_event_paranoid is %lld)",
			      (long long)obstacle->paranoid);
		remedy = "The perf engine needs a setting of 2 or lower.";
	} else {
		buffer_format(&text, "perf_event_open failed (%s)", strerror((int)obstacle->error));
	}
	if (obstacle->threads < engines->threads)
		buffer_format(&text, " for %llu of %llu threads",
			      (unsigned long long)obstacle->threads,
			      (unsigned long long)engines->threads);
	const char *consequence = !obstacle->unsampled_threads ? "the timer engine ran instead"
				  : kind == RAW_OBSTACLE_TIMER
					  ? "nothing was sampled there"
					  : "nothing was sampled there; --engine timer would, but "
					    "on older kernels it can interrupt system calls";
	const char *name = kind == RAW_OBSTACLE_LOCKED_MEMORY ? "no_locked_memory"
			   : kind == RAW_OBSTACLE_TIMER       ? "no_timer"
							      : "no_perf_event";
	warning_advise(warning_add(warnings, name, "%s, so %s.", text.bytes, consequence), remedy);
}

void engines_describe(const struct engines *engines, struct profile *profile)
{
	bool kernel = engines->by_source[RAW_SOURCE_PERF_KERNEL];
	bool user = engines->by_source[RAW_SOURCE_PERF_USER];
	bool timer = engines->by_source[RAW_SOURCE_TIMER];
	profile->summary.engine = !timer ? "perf" : kernel || user ? "mixed" : "timer";
	profile->summary.kernel_time = kernel + user + timer > 1 ? "mixed"
				       : kernel                  ? "functions"
				       : user                    ? "total"
								 : "callers";

	for (int kind = RAW_OBSTACLE_NONE + 1; kind <= RAW_OBSTACLE_TIMER; kind++)
		if (engines->obstacles[kind].threads)
			warn_of_obstacle(engines, (enum raw_obstacle)kind, &profile->warnings);
	if (engines->slowed)
		warning_advise(warning_add(&profile->warnings, "rate_lowered",
					   "sampling cost too much in %llu thread%s, so its rate "
					   "was lowered there.",
					   (unsigned long long)engines->slowed,
					   plural(engines->slowed)),
			       "Times are right but coarser; a lower --path-rate avoids it.");
	if (engines->no_unwinder)
		warning_advise(warning_add(&profile->warnings, "no_unwinder",
					   "libunwind could not be loaded, or failed its test, so "
					   "there are no call paths."),
			       "Install it on the hosts that run the job; `crossprof doctor` there "
			       "tries it.");
}
