#include "finish/missing_ranks.h"

#include "base/text.h"
#include "finish/rank_set.h"
#include "job.h"

#define MAX_WARNINGS 5

#define HINT_COPY                                                                                  \
	"record to a shared folder, or copy its raw/ from each host into this one and run "        \
	"`crossprof finish` again"
#define HINT_INSTALL "install crossprof at the same path on every host"
#define HINT_EXEC "leave `record` out and put `crossprof-exec -o RUN --` in front of the program"

typedef ARRAY(const struct process *) process_list;

/** The processes of one launch, sorted by rank. */
struct launch {
	const struct process **items;
	uint32_t count;
	const struct process *shown; // one that is in the table
};

typedef ARRAY(struct launch) launch_list;

static int compare_interned(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static int compare_launches(const struct process *a, const struct process *b)
{
	int order = compare_interned(a->recording, b->recording);
	if (!order)
		order = ORDER(a->size, b->size);
	return order ? order : compare_interned(a->launch, b->launch);
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = *(const struct process *const *)left;
	const struct process *b = *(const struct process *const *)right;
	int order = compare_launches(a, b);
	if (!order)
		order = ORDER(a->rank, b->rank);
	return order ? order : ORDER(a, b);
}

/** An orphaned child of an MPICH rank keeps its rank, but can no longer tell its launch. */
static bool is_orphan(const struct process *process, const struct process *next)
{
	return !*process->launch && next && next->size == process->size &&
	       next->recording == process->recording;
}

/** Find the launches that have a process in the table. They point into @sorted. */
static void find_launches(const struct processes *processes, process_list *sorted,
			  launch_list *launches)
{
	ARRAY_EACH(process, &processes->all)
		if (process->rank >= 0 && process->rank < process->size &&
		    process->size <= INT32_MAX)
			ARRAY_PUSH(sorted, process);
	ARRAY_SORT(sorted, compare_processes);

	for (uint32_t next = 0; next < sorted->count;) {
		struct launch launch = {.items = sorted->items + next};
		for (;
		     next < sorted->count && !compare_launches(*launch.items, sorted->items[next]);
		     next++) {
			launch.count++;
			if (!launch.shown && sorted->items[next]->selected)
				launch.shown = sorted->items[next];
		}
		if (launch.shown &&
		    !is_orphan(launch.shown, next < sorted->count ? sorted->items[next] : NULL))
			ARRAY_PUSH(launches, launch);
	}
}

static void find_missing(const struct launch *launch, rank_set *missing)
{
	AUTO_ARRAY rank_set wanted = {0};
	rank_set_parse(&wanted, launch->shown->ranks, (uint32_t)launch->shown->size);
	uint32_t at = 0;
	ARRAY_EACH(range, &wanted) {
		uint32_t next = range->first;
		for (; at < launch->count && launch->items[at]->rank <= range->last; at++) {
			uint32_t rank = (uint32_t)launch->items[at]->rank;
			if (rank > next)
				rank_set_add(missing, next, rank - 1);
			if (rank >= next)
				next = rank + 1;
		}
		if (next <= range->last)
			rank_set_add(missing, next, range->last);
	}
}

struct evidence {
	bool stopped;    // some of the recorded ranks were cut short
	bool one_host;   // all recorded ranks ran on one host
	bool same_hosts; // the missing ranks ran on hosts that did write files
};

static struct evidence gather_evidence(const struct launch *launch)
{
	struct evidence evidence = {.one_host = true};
	// If ranks are placed on hosts in blocks, a missing rank whose neighbours on both sides
	// share a host ran on that host too.
	bool in_blocks = false;
	bool enclosed = launch->items[0]->rank == 0 &&
			launch->items[launch->count - 1]->rank == launch->shown->size - 1;
	for (uint32_t i = 0; i < launch->count; i++) {
		const struct process *process = launch->items[i];
		const struct process *before = launch->items[i ? i - 1 : 0];
		bool same_host = process->host == before->host;
		evidence.stopped |= !process->forked && (process->end == RAW_END_NONE ||
							 process->end == RAW_END_SIGNAL ||
							 process->end == RAW_END_MPI_ABORT);
		evidence.one_host &= same_host;
		in_blocks |= same_host && process->rank == before->rank + 1;
		enclosed &= same_host || process->rank <= before->rank + 1;
	}
	evidence.same_hosts = in_blocks && enclosed;
	return evidence;
}

/** @shared says that several hosts wrote to the run's folder, in this launch or another. */
static char *explain(const struct processes *processes, const struct launch *launch, bool shared)
{
	struct evidence evidence = gather_evidence(launch);
	bool open_mpi = starts_with(launch->shown->launch, LAUNCH_OPEN_MPI);
	if (evidence.stopped && open_mpi)
		return xstrdup("The job was stopped. If Open MPI did not find its agent, crossprof "
			       "is not installed on their host: " HINT_INSTALL
			       ", or add --no-agent. "
			       "Otherwise they were killed before they first wrote.");
	if (evidence.stopped)
		return xstrdup("The job was stopped, so they were likely killed before they first "
			       "wrote, a second after their start.");
	if (evidence.same_hosts)
		return xstrdup("The ranks on both sides of them wrote from one host, so the "
			       "environment was likely not forwarded to them, by a wrapper or a "
			       "container: " HINT_EXEC ". A static program is never sampled.");

	const char *installation =
		open_mpi ? "If Open MPI did not find its agent there, " HINT_INSTALL
			   ", or add --no-agent."
			 : "If ld.so could not preload the collector, it is not "
			   "installed there: " HINT_INSTALL ".";
	const char *forwarding =
		open_mpi ? "With --no-agent, or where mpirun warned of its agent, the environment "
			   "is not forwarded: " HINT_EXEC "."
			 : "If the environment is not forwarded, " HINT_EXEC ".";
	if (evidence.one_host && shared)
		return xformat(
			"Other hosts wrote, but not in this launch, so the cause is likely in "
			"how it was started. %s",
			forwarding);
	if (evidence.one_host)
		return xformat("Only %s wrote, so the run's folder is likely not shared: " HINT_COPY
			       ". %s %s",
			       processes->hosts.items[launch->shown->host].name, forwarding,
			       installation);
	return xformat("Several hosts wrote, so the cause is likely on the host of these "
		       "ranks. %s If it does not share the run's folder, or cannot "
		       "write to it, " HINT_COPY ".",
		       installation);
}

bool missing_ranks_check(const struct processes *processes, warning_list *warnings)
{
	AUTO_ARRAY process_list sorted = {0};
	AUTO_ARRAY launch_list launches = {0};
	find_launches(processes, &sorted, &launches);

	bool shared = false;
	ARRAY_EACH(process, &sorted)
		shared |= (*process)->host != sorted.items[0]->host;

	uint32_t lacking = 0;
	ARRAY_EACH(launch, &launches) {
		AUTO_ARRAY rank_set missing = {0};
		find_missing(launch, &missing);
		if (!missing.count || ++lacking > MAX_WARNINGS)
			continue;
		AUTO_FREE char *ranks = rank_set_describe(&missing);
		AUTO_FREE char *which =
			launches.count > 1
				? xformat(" from a launch of %s (%s)",
					  base_name(launch->shown->program), launch->shown->launch)
				: xstrdup("");
		AUTO_FREE char *explanation = explain(processes, launch, shared);
		warning_advise(warning_add(warnings, "missing_ranks",
					   "the run is incomplete: %s of %lld missing%s.", ranks,
					   (long long)launch->shown->size, which),
			       explanation);
	}
	if (lacking > MAX_WARNINGS)
		warning_add(warnings, "missing_ranks",
			    "ranks are missing from %u of the %u launches in all.", lacking,
			    launches.count);
	return !lacking;
}
