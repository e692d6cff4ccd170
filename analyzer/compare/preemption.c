#include "compare/preemption.h"

#include "base/buffer.h"
#include "profile/thread_list.h"

#include <math.h>

// A loss is worth telling from this share of the wall time, and this long.
#define LEAST_SHARE 0.1
#define LEAST_S 0.1

static double idle_ns(const struct run *run)
{
	const struct profile_summary *summary = &run->profile.summary;
	return fmax((double)summary->wall_ns -
			    profile_total_ns(&run->profile) / (double)summary->width,
		    0);
}

/**
 * Workers that outnumber their CPUs wait for one another, which leaves no CPU idle. This is the
 * part of their waiting that cannot be explained so, as the larger of two cautious estimates.
 */
static double shared_cpu_loss_ns(const struct run *run)
{
	const struct profile_summary *summary = &run->profile.summary;
	AUTO(thread_list_fini) struct thread_list list = {0};
	error_free(thread_list_load(&list, run->path));
	double width = (double)summary->width;
	double cpu_ns = 0, runnable_ns = 0, squares = 0, longest_ns = 0;
	ARRAY_EACH(thread, &list.threads) {
		double own_ns = (double)thread->cpu_ns, run_queue_ns = (double)thread->run_queue_ns;
		cpu_ns += own_ns;
		if (thread->number == NONE)
			continue;
		runnable_ns += own_ns + run_queue_ns;
		squares += (own_ns + run_queue_ns) * (own_ns + run_queue_ns);
		longest_ns = fmax(longest_ns, run_queue_ns + own_ns / width);
	}
	if (!(squares > 0))
		return 0;
	// While one thread waits, the others can fill the CPUs only for as long as their work
	// lasts.
	double one_ns = longest_ns - cpu_ns / width;
	// Threads that want a CPU at once take their mean time, of which their work explains a
	// part. Their number is Kish's effective size, in which a thread that mostly sleeps hardly
	// counts.
	double at_once =
		fmax(fmin(runnable_ns * runnable_ns / squares, (double)summary->workers), width);
	double all_ns = runnable_ns / at_once - cpu_ns / width;
	return fmax(fmax(one_ns, all_ns), 0);
}

static double run_seconds(const struct run *run)
{
	const struct profile_summary *summary = &run->profile.summary;
	if (run->imported || summary->run_queue_ns == UNKNOWN)
		return NAN;
	double lost_ns = fmin((double)summary->run_queue_ns / (double)summary->width, idle_ns(run));
	if (summary->workers > summary->width && lost_ns > 0)
		lost_ns = fmin(lost_ns, shared_cpu_loss_ns(run));
	return lost_ns / 1e9;
}

double preemption_blocked_s(const struct run *run)
{
	double lost_s = run_seconds(run);
	return fmax(idle_ns(run) / 1e9 - (isnan(lost_s) ? 0 : lost_s), 0);
}

static bool is_much(double lost_s, double wall_s)
{
	return lost_s >= LEAST_S && lost_s >= LEAST_SHARE * wall_s;
}

double preemption_seconds(const struct table *table, uint32_t variant)
{
	double sum_s = 0;
	EACH_RUN(run, table->variants, variant)
		sum_s += run_seconds(&table->variants->runs.items[run]);
	return table->outcomes[variant].time_scale * sum_s / table->variants->items[variant].runs;
}

bool preemption_disturbs(const variant_list *variants, uint32_t variant, uint32_t run)
{
	const struct run *own = &variants->runs.items[run];
	double own_s = run_seconds(own), wall_s = (double)own->profile.summary.wall_ns / 1e9;
	EACH_RUN(other, variants, variant)
		if (is_much(own_s, wall_s) &&
		    is_much(own_s - run_seconds(&variants->runs.items[other]), wall_s))
			return true;
	return false;
}

void preemption_warn(struct table *table)
{
	uint32_t worst = 0, count = 0;
	double worst_s = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		double lost_s = preemption_seconds(table, variant);
		if (!is_much(lost_s, table->outcomes[variant].wall_s))
			continue;
		count++;
		if (lost_s > worst_s) {
			worst = variant;
			worst_s = lost_s;
		}
	}
	if (!count)
		return;
	AUTO_BUFFER struct buffer text = {0};
	buffer_format(&text,
		      "threads waited for a CPU for %.2f s, which is %.0f%% of the wall time",
		      worst_s, 100 * worst_s / table->outcomes[worst].wall_s);
	if (table->variants->count > 1)
		buffer_format(&text, " of %s", table->variants->items[worst].name);
	if (count > 1)
		buffer_format(&text, "; so did those of %u more", count - 1);
	warning_advise(warning_add(&table->warnings, "preempted", "%s.", text.bytes),
		       "Run on cores that nothing else uses, and bind each thread to its own.");
}
