#include "count/recorded_job.h"

#include "base/text.h"
#include "profile/thread_list.h"

#include <math.h>

// The counting run is sampled no faster than this, which would cost it over 1% of its time.
#define LEAST_PERIOD_NS 1e6

// The counting run's samples have room for this many times the recorded time.
#define SAMPLE_ROOM 4

static uint64_t choose_period(const struct profile *profile, const struct thread_list *list)
{
	if (strcmp(profile->summary.engine, "perf") != 0)
		return 0;
	AUTO_FREE double *process_ns = xcalloc(list->processes.count, sizeof *process_ns);
	double period_ns = LEAST_PERIOD_NS;
	ARRAY_EACH(thread, &list->threads) {
		process_ns[thread->process] += (double)thread->cpu_ns;
		period_ns = fmax(period_ns,
				 SAMPLE_ROOM *
					 fmax((double)thread->cpu_ns / COUNT_THREAD_SAMPLES,
					      process_ns[thread->process] / COUNT_PROCESS_SAMPLES));
	}
	return (uint64_t)period_ns;
}

static void add_cpus(struct buffer *cpus, const struct buffer *mask)
{
	while (cpus->length < mask->length)
		buffer_add_char(cpus, 0);
	for (size_t i = 0; i < mask->length; i++)
		cpus->bytes[i] = (char)(cpus->bytes[i] | mask->bytes[i]);
}

struct error *recorded_job_init(struct recorded_job *job, const struct profile *profile,
				const char *path)
{
	const struct profile_summary *summary = &profile->summary;
	*job = (struct recorded_job){
		.roof_threads = (uint32_t)(summary->width / (summary->hosts ? summary->hosts : 1))};
	AUTO(thread_list_fini) struct thread_list list = {0};
	TRY(thread_list_load(&list, path));
	AUTO_MAP struct map ranks = {0};
	bool was_paused = false;
	ARRAY_EACH(process, &list.processes) {
		was_paused |= process->was_paused;
		if (process->end_ns > process->start_ns + job->wall_ns)
			job->wall_ns = process->end_ns - process->start_ns;
		if (process->rank != NONE)
			*map_at(&ranks, process->rank) = true;
	}
	job->ranks = (uint32_t)ranks.count;
	job->sample_period_ns = choose_period(profile, &list);
	ARRAY_EACH(thread, &list.threads) {
		job->threads += thread->is_real;
		if (thread->number != NONE && list.processes.items[thread->process].host == 0)
			add_cpus(&job->cpus, &list.affinities.items[thread->affinity]);
	}
	if (*summary->selection || was_paused)
		return error_advise(error_new("%s measured only a part of its job, and a count "
					      "would cover all of it",
					      path),
				    "Record it without --ranks, --delay, --duration, --paused and "
				    "MPI_Pcontrol(0).");
	if (!summary->complete)
		return error_advise(error_new("%s is of a job that was cut short, so its "
					      "times would not fit a count",
					      path),
				    "Record it again.");
	return NULL;
}

void recorded_job_fini(struct recorded_job *job)
{
	free(job->cpus.bytes);
}

static struct error *check_processes(const struct recorded_job *job,
				     const struct counting *counting,
				     const struct count_results *results)
{
	const struct profile *profile = counting->profile;
	ARRAY_EACH(planned, &counting->modules)
		if (results->statuses[planned - counting->modules.items] == COUNT_OTHER_BUILD &&
		    planned_module_matters(counting, planned))
			return counting_other_build(&profile->modules.items[planned->module]);
	if (results->silent_processes)
		return error_advise(
			error_new("%u process%s ended without reporting counts",
				  results->silent_processes,
				  results->silent_processes == 1 ? "" : "es"),
			"A process cannot report if it is killed, is still running, ends "
			"without libc, or may not write to the run's folder.");
	const struct profile_module *binary = profile_binary(profile);
	if (!results->processes)
		return error_advise(error_new("no process ran the recorded build of %s",
					      binary ? base_name(binary->path) : "the program"),
				    "Give the command that was recorded: %s",
				    profile->summary.command);
	// A lone process is one rank, with a launcher or without.
	if (results->ranks != job->ranks && results->ranks + job->ranks != 1)
		return error_advise(error_new("%u rank%s counted, but %u recorded", results->ranks,
					      results->ranks == 1 ? " was" : "s were", job->ranks),
				    "Run as many, on hosts that share the run's folder.");
	return NULL;
}

static bool is_other_command(const struct profile *profile)
{
	return *profile->summary.command &&
	       strcmp(profile->summary.command, profile->counting.command) != 0;
}

/** A recording lists a fork that starts another program only if the fork worked for a while first.
 */
static bool has_other_threads(const struct recorded_job *job, const struct count_results *results)
{
	return job->threads < results->threads ||
	       job->threads > results->threads + results->exec_forks;
}

bool recorded_job_differs(const struct recorded_job *job, const struct profile *profile,
			  const struct count_results *results)
{
	return is_other_command(profile) || has_other_threads(job, results);
}

struct error *recorded_job_compare(const struct recorded_job *job, const struct counting *counting,
				   const struct count_results *results)
{
	TRY(check_processes(job, counting, results));
	struct profile *profile = counting->profile;
	warning_list *warnings = &profile->counting.warnings;
	const char *remedy =
		"If the work differs too, so do the rates: count again as it was recorded.";
	if (is_other_command(profile))
		warning_advise(warning_add(warnings, "counted_other_command",
					   "the counts are of another command than the times: %s.",
					   profile->counting.command),
			       remedy);
	if (has_other_threads(job, results))
		warning_advise(
			warning_add(
				warnings, "counted_other_threads",
				"the counting run started %llu thread%s, and the recorded one %u.",
				(unsigned long long)results->threads, plural(results->threads),
				job->threads),
			remedy);
	if (results->shortfall)
		warning_advise(warning_add(warnings, "counts_too_low",
					   "the counts are lower bounds, since %s.",
					   results->shortfall),
			       "`--view work` shows them.");
	return NULL;
}
