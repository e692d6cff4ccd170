#include "finish/wall_time.h"

#include "base/text.h"

// Loading the collector into a shell and a program, and writing the program's file, take about this
// long outside the program's lifetime.
#define OWN_TIME_NS 10000000

/** A part of the time since the command's start. */
struct interval {
	int64_t start_ns;
	int64_t end_ns;
};

typedef ARRAY(struct interval) interval_list;

static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

static int64_t later(int64_t a_ns, int64_t b_ns)
{
	return a_ns > b_ns ? a_ns : b_ns;
}

static int compare_starts(const void *a, const void *b)
{
	return ORDER(((const struct interval *)a)->start_ns,
		     ((const struct interval *)b)->start_ns);
}

/** Hosts are placed by their calendar clocks. */
static struct interval lifetime_of(const struct process *process, const struct command_times *times)
{
	uint64_t start_ns = process->date_ns - times->date_ns;
	return (struct interval){.start_ns = (int64_t)start_ns,
				 .end_ns =
					 (int64_t)(start_ns + process->end_ns - process->start_ns)};
}

/** Add the parts of @span that lie before or after the programs of its launcher. */
static void add_waits(const struct launcher_span *span, const interval_list *lifetimes,
		      interval_list *waits)
{
	struct interval rest = {.start_ns = (int64_t)span->start_ns,
				.end_ns = (int64_t)span->end_ns};
	bool has_launched = false;
	ARRAY_EACH(life, lifetimes) {
		if (life->start_ns >= rest.end_ns)
			break;
		if (!has_launched && life->start_ns > rest.start_ns)
			ARRAY_PUSH(waits, (struct interval){.start_ns = rest.start_ns,
							    .end_ns = life->start_ns});
		has_launched |= life->start_ns >= (int64_t)span->start_ns;
		rest.start_ns = later(rest.start_ns, life->end_ns);
	}
	if (rest.start_ns < rest.end_ns)
		ARRAY_PUSH(waits, rest);
}

static int64_t overlap_ns(const interval_list *waits, struct interval whole)
{
	int64_t sum_ns = 0;
	ARRAY_EACH(wait, waits) {
		int64_t start_ns = later(wait->start_ns, whole.start_ns),
			end_ns = earlier(wait->end_ns, whole.end_ns);
		sum_ns += end_ns > start_ns ? end_ns - start_ns : 0;
	}
	return sum_ns;
}

/** Whether the command's times say anything that the processes' own do not. */
static bool needs_command_times(const struct processes *processes, const struct manifest *manifest)
{
	if (!manifest->times.length_ns || processes->paused || processes_are_mixed(processes))
		return false;
	const struct process *first = NULL;
	ARRAY_EACH(process, &processes->all) {
		if (!process->selected)
			continue;
		if (process->delay_ms || process->duration_ms)
			return false;
		if (process->date_ns && (!first || process->date_ns < first->date_ns))
			first = process;
	}
	// A command that is itself sampled to its end has nothing around it but our own work.
	return first && (compare_optional(first->program, manifest->program) != 0 ||
			 first->end == RAW_END_EXEC);
}

uint64_t wall_time_ns(const struct processes *processes, const struct manifest *manifest)
{
	const struct command_times *times = &manifest->times;
	bool is_timed = needs_command_times(processes, manifest);
	AUTO_ARRAY interval_list lifetimes = {0};
	AUTO_FREE struct interval *by_host = xcalloc(processes->hosts.count + 1, sizeof *by_host);
	ARRAY_EACH(process, &processes->all) {
		if (!is_timed || !process->selected || !process->date_ns)
			continue;
		struct interval life = lifetime_of(process, times), *host = &by_host[process->host];
		ARRAY_PUSH(&lifetimes, life);
		bool is_first = host->start_ns == host->end_ns;
		host->start_ns = is_first ? life.start_ns : earlier(host->start_ns, life.start_ns);
		host->end_ns = is_first ? life.end_ns : later(host->end_ns, life.end_ns);
	}
	ARRAY_SORT(&lifetimes, compare_starts);
	AUTO_ARRAY interval_list waits = {0};
	ARRAY_EACH(span, &times->launcher_spans)
		add_waits(span, &lifetimes, &waits);

	// Each host's own span holds even if its clock is wrong, or its programs outlive the
	// command.
	uint64_t wall_ns = 0;
	for (uint32_t host = 0; host < processes->hosts.count; host++) {
		uint64_t own_ns = processes->hosts.items[host].wall_ns,
			 waited_ns = (uint64_t)overlap_ns(&waits, by_host[host]);
		if (own_ns > waited_ns + wall_ns)
			wall_ns = own_ns - waited_ns;
	}
	struct interval command = {.end_ns = (int64_t)times->length_ns};
	int64_t command_ns = command.end_ns - overlap_ns(&waits, command) - OWN_TIME_NS;
	return is_timed && command_ns > (int64_t)wall_ns ? (uint64_t)command_ns : wall_ns;
}
