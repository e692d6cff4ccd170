#include "finish/completeness.h"

#include "base/text.h"
#include "finish/missing_ranks.h"

#define MAX_LISTED 12

static int compare_indexes(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void sort_distinct(index_list *list)
{
	ARRAY_SORT(list, compare_indexes);
	uint32_t kept = 0;
	ARRAY_EACH(index, list)
		if (!kept || list->items[kept - 1] != *index)
			list->items[kept++] = *index;
	list->count = kept;
}

/** Warn of the processes that ended in the way @end. Returns whether there were any. */
static bool check_endings(const struct processes *processes, enum raw_end end,
			  warning_list *warnings)
{
	AUTO_ARRAY index_list ranks = {0};
	const struct process *example = NULL;
	uint32_t count = 0;
	ARRAY_EACH(process, &processes->all) {
		// Programs end their own forked workers with signals, and that loses nothing.
		if (!process->selected || process->end != end ||
		    (end == RAW_END_SIGNAL && process->forked))
			continue;
		example = process;
		count++;
		if (process->rank >= 0)
			ARRAY_PUSH(&ranks, (uint32_t)(process->rank + process->rank_offset));
	}
	if (!example)
		return false;
	sort_distinct(&ranks);
	AUTO_FREE char *who = ranks.count ? ranks_describe(&ranks)
			      : count > 1 ? xformat("%u processes", count)
					  : xformat("process %lld", (long long)example->pid);
	if (end == RAW_END_SIGNAL)
		warning_advise(warning_add(warnings, "cut_short",
					   "the run is incomplete: %s cut short by signal %u (%s).",
					   who, example->end_detail,
					   strsignal((int)example->end_detail)),
			       "The samples up to then are all there.");
	else if (end == RAW_END_MPI_ABORT)
		warning_add(warnings, "cut_short",
			    "the run is incomplete: %s cut short by MPI_Abort.", who);
	else
		warning_advise(warning_add(warnings, "cut_short",
					   "the run is incomplete: %s cut short (killed, unable to "
					   "write, or still running).",
					   who),
			       "The samples since the last flush are missing.");
	return true;
}

static bool check_damage(const struct processes *processes, warning_list *warnings)
{
	uint32_t count = 0;
	ARRAY_EACH(process, &processes->all) {
		if ((!process->damaged_bytes && process->file_size) || ++count > MAX_LISTED)
			continue;
		struct warning *warning = warning_add(
			warnings, "damaged_file",
			"%s is %s: %llu of its %llu bytes are unreadable.", process->file,
			process->truncated || !process->file_size ? "truncated" : "damaged",
			(unsigned long long)process->damaged_bytes,
			(unsigned long long)process->file_size);
		warning_advise(warning_about(warning, process->file),
			       "Its intact chunks were used.");
	}
	if (count > MAX_LISTED)
		warning_add(warnings, "damaged_file", "%u more raw files are damaged.",
			    count - MAX_LISTED);
	return count > 0;
}

static void warn_of_other_programs(const struct processes *processes, warning_list *warnings)
{
	uint64_t selected_ns = 0, other_ns = 0;
	const struct process *largest = NULL;
	ARRAY_EACH(process, &processes->all) {
		*(process->selected ? &selected_ns : &other_ns) += process->cpu_ns;
		if (!process->selected && (!largest || process->cpu_ns > largest->cpu_ns))
			largest = process;
	}
	const uint64_t least_reported_ns = 250000000;
	if (largest && other_ns > selected_ns / 100 && other_ns > least_reported_ns)
		warning_advise(warning_add(warnings, "other_programs",
					   "%.2f s of CPU time in the job's other programs, such "
					   "as %s, is not in the table.",
					   (double)other_ns / 1e9, base_name(largest->program)),
			       "Record them by themselves to see it.");
}

static void warn_of_unrecorded(const char *run, const struct processes *processes,
			       warning_list *warnings)
{
	uint64_t selected_ns = 0;
	bool has_ranks = false;
	ARRAY_EACH(process, &processes->all) {
		selected_ns += process->selected ? process->cpu_ns : 0;
		has_ranks |= process->rank >= 0;
	}
	AUTO(unrecorded_list_fini) unrecorded_list programs = {0};
	run_list_unrecorded(run, &programs);
	const uint32_t most_named = 3;
	uint32_t count = 0;
	ARRAY_EACH(program, &programs) {
		// The launcher of a large job does some work too.
		if ((program->reason == UNRECORDED_LAUNCH_TOOL &&
		     program->cpu_ns < selected_ns / 10) ||
		    (program->may_be_transport && has_ranks) || ++count > most_named)
			continue;
		struct unrecorded_words words = unrecorded_words(program->reason);
		struct warning *warning = warning_add(warnings, "unrecorded_program",
						      "%s %s, so its time is not in the table.",
						      program->path, words.fact);
		warning_advise(warning_about(warning, program->path), words.remedy);
	}
	if (count > most_named)
		warning_add(warnings, "unrecorded_program",
			    "%u more programs of the job were not sampled.", count - most_named);
}

static bool has_written_its_end(const struct processes *processes, const struct leftover *leftover)
{
	ARRAY_EACH(process, &processes->all)
		if (process->pid == leftover->pid && process->end != RAW_END_NONE &&
		    process->end != RAW_END_EXEC)
			return true;
	return false;
}

/** A process that outlived the command and may still be running, the user's own if any; or NULL. */
static const struct leftover *check_leftovers(const struct processes *processes,
					      const struct manifest *manifest,
					      warning_list *warnings)
{
	const struct leftover *found = NULL;
	ARRAY_EACH(leftover, &manifest->leftovers)
		if (!(leftover->is_tool && manifest->leftovers_gone) &&
		    (!found || (found->is_tool && !leftover->is_tool)) &&
		    !has_written_its_end(processes, leftover))
			found = leftover;
	if (found)
		warning_advise(warning_add(warnings, WARNING_LEFT_RUNNING,
					   "%s was still running when the command ended, so %s "
					   "may be missing.",
					   found->name,
					   found->is_tool ? "its time, or that of what it starts,"
							  : "its time"),
			       "Once it has ended, `crossprof report` or `compare` takes that in.");
	return found;
}

static void warn_of_unseen_endings(const struct processes *processes, warning_list *warnings)
{
	ARRAY_EACH(process, &processes->all) {
		if (!process->selected || !process->ended_unseen)
			continue;
		warning_add(
			warnings, "ended_unseen",
			"%s ended without libc's exit, as Go programs do, so each thread's last "
			"20 ms, or 2%% of the run, may be missing.",
			base_name(process->program));
		return;
	}
}

struct completeness completeness_check(const char *run, const struct processes *processes,
				       const struct manifest *manifest, warning_list *warnings)
{
	bool all_started = missing_ranks_check(processes, warnings);
	bool all_ended = !check_endings(processes, RAW_END_NONE, warnings);
	bool aborted = check_endings(processes, RAW_END_SIGNAL, warnings);
	aborted |= check_endings(processes, RAW_END_MPI_ABORT, warnings);
	bool damaged = check_damage(processes, warnings);
	bool record_unfinished = manifest->command && !manifest->ended;
	if (record_unfinished && all_started && all_ended && !aborted)
		warning_advise(warning_add(warnings, "record_killed",
					   "the run is incomplete: `crossprof record` was killed, "
					   "or is still running."),
			       "Later launches of the job may be missing.");
	if (manifest->ended && manifest->status && !aborted)
		warning_add(warnings, "exit_status",
			    "the command exited with status %d, so the program may not have done "
			    "all its work.",
			    manifest->status);
	warn_of_other_programs(processes, warnings);
	warn_of_unrecorded(run, processes, warnings);
	warn_of_unseen_endings(processes, warnings);
	const struct leftover *leftover = check_leftovers(processes, manifest, warnings);

	AUTO_ARRAY index_list ranks = {0};
	ARRAY_EACH(process, &processes->all)
		if (process->selected && process->rank >= 0)
			ARRAY_PUSH(&ranks, (uint32_t)(process->rank + process->rank_offset));
	sort_distinct(&ranks);
	bool settled = all_started && all_ended && !record_unfinished && !damaged;
	// Job scripts often leave a monitor or a watchdog behind, which takes nothing from the run.
	return (struct completeness){
		.ranks = ranks.count ? ranks.count : 1,
		.complete = settled && !aborted && (!leftover || leftover->is_tool),
		.settled = settled && !leftover,
	};
}
