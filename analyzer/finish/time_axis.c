#include "finish/time_axis.h"

#include "profile/steps.h"

// A launcher may start hosts this far apart, and they may take this long to leave.
#define USUAL_SKEW_NS 100000000

/** A host's first start and last end, by its calendar clock. */
struct host_span {
	bool is_dated;
	int64_t start_ns;
	int64_t end_ns;
};

static bool is_one_launch(const struct processes *processes)
{
	const struct process *first = NULL;
	ARRAY_EACH(process, &processes->all) {
		if (!process->selected)
			continue;
		first = first ? first : process;
		if (process->rank < 0 || process->launch != first->launch ||
		    process->end != RAW_END_EXIT)
			return false;
	}
	return true;
}

/** Hosts without a date are taken to start with the first that has one. */
static struct host_span *list_spans(const struct processes *processes)
{
	struct host_span *spans = xcalloc(processes->hosts.count, sizeof *spans);
	const uint64_t latest_ns = 1ull << 62;
	int64_t first_ns = INT64_MAX;
	ARRAY_EACH(process, &processes->all) {
		if (!process->selected || !process->date_ns || process->date_ns > latest_ns ||
		    spans[process->host].is_dated)
			continue;
		uint64_t later_ns =
			process->start_ns - processes->hosts.items[process->host].start_ns;
		int64_t start_ns = (int64_t)process->date_ns - (int64_t)later_ns;
		spans[process->host] = (struct host_span){true, start_ns, 0};
		first_ns = start_ns < first_ns ? start_ns : first_ns;
	}
	for (uint32_t index = 0; index < processes->hosts.count; index++) {
		const struct host *host = &processes->hosts.items[index];
		spans[index].start_ns =
			spans[index].is_dated ? spans[index].start_ns - first_ns : 0;
		spans[index].end_ns =
			spans[index].start_ns + (int64_t)(host->end_ns - host->start_ns);
	}
	return spans;
}

static void correct_clocks(struct time_axis *axis, const struct processes *processes,
			   struct host_span *spans)
{
	const struct host_span *first = NULL;
	int64_t soonest_ns = INT64_MAX, latest_ns = INT64_MIN;
	for (struct host_span *span = spans; span < spans + processes->hosts.count; span++) {
		if (!processes->hosts.items[span - spans].end_ns)
			continue;
		first = first ? first : span;
		int64_t late_ns = span->end_ns - first->end_ns;
		int64_t uncertainty_ns = llabs(span->start_ns - first->start_ns - late_ns);
		if (llabs(late_ns) > USUAL_SKEW_NS && uncertainty_ns < llabs(late_ns) / 2) {
			span->start_ns -= late_ns;
			span->end_ns -= late_ns;
			if ((uint64_t)llabs(late_ns) > axis->shift_ns)
				axis->shift_ns = (uint64_t)llabs(late_ns);
			// The ends now agree by construction, so the starts must tell the error.
			if ((uint64_t)uncertainty_ns > axis->error_ns)
				axis->error_ns = (uint64_t)uncertainty_ns;
		}
		soonest_ns = span->end_ns < soonest_ns ? span->end_ns : soonest_ns;
		latest_ns = span->end_ns > latest_ns ? span->end_ns : latest_ns;
	}
	if (first && (uint64_t)(latest_ns - soonest_ns) > axis->error_ns)
		axis->error_ns = (uint64_t)(latest_ns - soonest_ns);
}

static void place_hosts(struct time_axis *axis, const struct processes *processes)
{
	AUTO_FREE struct host_span *spans = list_spans(processes);
	if (is_one_launch(processes))
		correct_clocks(axis, processes, spans);
	else
		axis->error_ns = UNKNOWN;
	int64_t first_ns = INT64_MAX;
	for (uint32_t host = 0; host < processes->hosts.count; host++)
		if (processes->hosts.items[host].end_ns && spans[host].start_ns < first_ns)
			first_ns = spans[host].start_ns;
	axis->origins_ns = xcalloc(processes->hosts.count, sizeof *axis->origins_ns);
	for (uint32_t host = 0; host < processes->hosts.count; host++) {
		if (!processes->hosts.items[host].end_ns)
			continue;
		axis->origins_ns[host] = (int64_t)processes->hosts.items[host].start_ns -
					 (spans[host].start_ns - first_ns);
		if ((uint64_t)(spans[host].end_ns - first_ns) > axis->length_ns)
			axis->length_ns = (uint64_t)(spans[host].end_ns - first_ns);
	}
}

struct ranked_process {
	uint32_t rank;
	uint32_t index;
};

static int compare_ranks(const void *a, const void *b)
{
	return ORDER(((const struct ranked_process *)a)->rank,
		     ((const struct ranked_process *)b)->rank);
}

static void bin_ranks(struct time_axis *axis, const struct processes *processes)
{
	AUTO_ARRAY ARRAY(struct ranked_process) list = {0};
	ARRAY_EACH(process, &processes->all)
		if (process->selected)
			ARRAY_PUSH(&list,
				   (struct ranked_process){
					   process->rank < 0 ? list.count
							     : (uint32_t)(process->rank +
									  process->rank_offset),
					   (uint32_t)(process - processes->all.items)});
	ARRAY_SORT(&list, compare_ranks);
	uint32_t ranks = 0;
	ARRAY_EACH(item, &list)
		ranks += item == list.items || item->rank != item[-1].rank;
	uint32_t per_bin = (ranks + MAX_RANK_BINS - 1) / MAX_RANK_BINS;
	axis->bin_by_process = xcalloc(processes->all.count, sizeof *axis->bin_by_process);
	ARRAY_EACH(item, &list) {
		if (item == list.items || item->rank != item[-1].rank) {
			if (!axis->bins.count ||
			    axis->bins.items[axis->bins.count - 1].ranks == per_bin)
				ARRAY_PUSH(&axis->bins,
					   (struct rank_bin){.first_rank = item->rank});
			axis->bins.items[axis->bins.count - 1].last_rank = item->rank;
			axis->bins.items[axis->bins.count - 1].ranks++;
		}
		axis->bin_by_process[item->index] = axis->bins.count - 1;
	}
}

void time_axis_init(struct time_axis *axis, const struct processes *processes)
{
	*axis = (struct time_axis){0};
	place_hosts(axis, processes);
	axis->length_ns += !axis->length_ns;
	axis->step_ns = steps_choose_ns(axis->length_ns);
	axis->steps = (uint32_t)((axis->length_ns + axis->step_ns - 1) / axis->step_ns);
	bin_ranks(axis, processes);
}

void time_axis_fini(struct time_axis *axis)
{
	free(axis->origins_ns);
	free(axis->bins.items);
	free(axis->bin_by_process);
}
