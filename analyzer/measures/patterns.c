#include "measures/patterns.h"

#include <math.h>

// A shorter timeline is too coarse to show a pattern.
#define LEAST_STEPS 25

// A start-up is this part of the run, and passes before the functions of its second half begin.
#define START_UP_LEAST_SHARE 0.2
#define START_UP_MOST_SHARE 0.6
#define START_UP_LEAST_S 0.3
#define IDLE_START_UP_LEAST_S 0.5 // MPI_Init alone takes a few tenths

// In a slowdown, a function's share grows by degrees, and by this many sampling errors.
#define SLOWDOWN_PARTS 5
#define SLOWDOWN_LEAST_GROWTH 0.15
#define SLOWDOWN_LEAST_ERRORS 3

// Stalls stop the main work at even intervals, this often and for this share of the time.
#define STALLS_LEAST_COUNT 3
#define STALLS_LEAST_SHARE 0.05
#define STALLS_MOST_SHARE 0.5

struct search {
	const struct run_timeline *timeline;
	const struct table *table;
	const bool *is_useful;
	double no_cpu_s;
	double idle_s[MAX_STEPS];
	uint32_t first; // the steps after start-up, and before the end's clearing up
	uint32_t end;
};

static const double *line_of(const struct search *search, const struct table_row *row)
{
	return row ? search->timeline->rows[row->number] : search->idle_s;
}

static double mean_of(const double *values, uint32_t first, uint32_t end)
{
	return sum_steps(values, first, end) / (end - first);
}

/** Sum the useful rows that @belongs picks into @work_s. Returns the largest, or NULL. */
static const struct table_row *sum_work(const struct search *search,
					bool (*belongs)(const struct search *, const double *),
					double *work_s)
{
	const struct table_row *largest = NULL;
	double largest_s = 0;
	ARRAY_EACH(row, &search->table->rows) {
		const double *line = line_of(search, row);
		if (!line || !search->is_useful[row->number] || !belongs(search, line))
			continue;
		for (uint32_t step = search->first; step < search->end; step++)
			work_s[step] += line[step];
		if (sum_steps(line, search->first, search->end) > largest_s) {
			largest = row;
			largest_s = sum_steps(line, search->first, search->end);
		}
	}
	return largest;
}

static double excess_s(const struct search *search, const double *line, const bool *chosen)
{
	double sums_s[2] = {0}, counts[2] = {0};
	for (uint32_t step = search->first; line && step < search->end; step++) {
		sums_s[chosen[step]] += line[step];
		counts[chosen[step]]++;
	}
	return line ? sums_s[true] - sums_s[false] * counts[true] / counts[false] : 0;
}

/** The row with most extra time in the @chosen steps, or NULL if that is idle time. */
static const struct table_row *find_culprit(const struct search *search, const bool *chosen)
{
	const struct table_row *culprit = NULL;
	double most_s = 0, busy_s = 0;
	ARRAY_EACH(row, &search->table->rows) {
		double own_s = excess_s(search, line_of(search, row), chosen);
		busy_s += fmax(own_s, 0);
		if (own_s > most_s) {
			culprit = row;
			most_s = own_s;
		}
	}
	return busy_s > excess_s(search, search->idle_s, chosen) ? culprit : NULL;
}

static bool runs_late(const struct search *search, const double *line)
{
	return sum_steps(line, search->end / 2, search->end) >=
	       0.3 * sum_steps(line, 0, search->end);
}

/** Returns the first step of the work that fills the second half. */
static uint32_t find_start_up(const struct search *search, struct pattern *pattern)
{
	double work_s[MAX_STEPS] = {0}, lack_s = 0, most_s = 0, step_s = search->timeline->step_s;
	const struct table_row *work = sum_work(search, runs_late, work_s);
	double level_s = mean_of(work_s, search->end / 2, search->end);
	uint32_t border = 0;
	for (uint32_t step = 0; step < search->end; step++) {
		lack_s += level_s / 2 - work_s[step];
		if (lack_s > most_s) {
			most_s = lack_s;
			border = step + 1;
		}
	}
	double start_s = border * step_s, share = start_s / search->timeline->end_s;
	if (!border || share > START_UP_MOST_SHARE || level_s < step_s / 5 ||
	    mean_of(work_s, 0, border) > level_s / 5)
		return 0;
	bool chosen[MAX_STEPS] = {0};
	memset(chosen, true, border);
	const struct table_row *culprit = find_culprit(search, chosen);
	bool is_own = culprit && search->is_useful[culprit->number];
	if (share >= START_UP_LEAST_SHARE &&
	    start_s >= (is_own ? START_UP_LEAST_S : IDLE_START_UP_LEAST_S) &&
	    (culprit || search->no_cpu_s < start_s / 2))
		*pattern = (struct pattern){.stake_s = start_s, .culprit = culprit, .work = work};
	return border + 1;
}

/**
 * Whether @shares, each from about @samples samples, rise by degrees. Where one phase follows
 * another, the border raises two neighbouring shares at most, and any further rise is noise.
 */
static bool grows_by_degrees(const double shares[SLOWDOWN_PARTS], double samples)
{
	double growth = shares[SLOWDOWN_PARTS - 1] - shares[0], jump = 0;
	uint32_t rises = 0, falls = 0;
	for (uint32_t part = 1; part < SLOWDOWN_PARTS; part++) {
		rises += shares[part] - shares[part - 1] >= growth / 12;
		falls += shares[part] - shares[part - 1] < -growth / 12;
		if (part > 1)
			jump = fmax(jump, shares[part] - shares[part - 2]);
	}
	// The standard error of a difference of two binomial shares is largest where both are 1/2.
	double error = sqrt(0.5 / samples);
	return growth >= SLOWDOWN_LEAST_GROWTH && rises >= 3 && !falls &&
	       growth - jump > SLOWDOWN_LEAST_ERRORS * error;
}

static void try_slowdown(const struct search *search, const struct table_row *row,
			 struct pattern *pattern)
{
	const double *line = line_of(search, row), *total_s = search->timeline->total_s;
	double shares[SLOWDOWN_PARTS], mean = 0;
	uint32_t length = (search->end - search->first) / SLOWDOWN_PARTS;
	for (uint32_t part = 0; part < SLOWDOWN_PARTS; part++) {
		uint32_t first = search->first + part * length, end = first + length;
		// A function is set against the CPU time, which a busy machine changes for all
		// alike.
		double whole_s =
			row ? sum_steps(total_s, first, end) : length * search->timeline->step_s;
		mean += (shares[part] = sum_steps(line, first, end) / whole_s) / SLOWDOWN_PARTS;
	}
	double whole_s = row ? sum_steps(total_s, search->first, search->end)
			     : (search->end - search->first) * search->timeline->step_s;
	double stake_s = (mean - shares[0]) * whole_s;
	if (grows_by_degrees(shares, length * search->timeline->samples_per_step) &&
	    shares[SLOWDOWN_PARTS - 1] < 0.98 && stake_s > pattern->stake_s &&
	    (search->no_cpu_s < stake_s / 2 || (row && search->is_useful[row->number])))
		*pattern = (struct pattern){.stake_s = stake_s,
					    .culprit = row,
					    .early_share = shares[0],
					    .late_share = shares[SLOWDOWN_PARTS - 1]};
}

static bool runs_mostly(const struct search *search, const double *line)
{
	double mean_s = mean_of(line, search->first, search->end);
	uint32_t present = 0;
	for (uint32_t step = search->first; step < search->end; step++)
		present += line[step] > mean_s / 10;
	return present >= (search->end - search->first) * (1 - STALLS_MOST_SHARE);
}

static void find_stalls(const struct search *search, struct pattern *pattern)
{
	double work_s[MAX_STEPS] = {0}, step_s = search->timeline->step_s;
	const struct table_row *work = sum_work(search, runs_mostly, work_s);
	double mean_s = mean_of(work_s, search->first, search->end), level_s = 0;
	bool stalled[MAX_STEPS] = {0};
	uint32_t count = 0, steps = 0, first = 0, last = 0, shortest = UINT32_MAX, longest = 0;
	for (uint32_t step = search->first; step < search->end; step++) {
		steps += stalled[step] = work_s[step] < 0.4 * mean_s;
		level_s += stalled[step] ? 0 : work_s[step];
		if (!stalled[step] || step == search->first || stalled[step - 1])
			continue;
		if (count++) {
			shortest = step - last < shortest ? step - last : shortest;
			longest = step - last > longest ? step - last : longest;
		} else {
			first = step;
		}
		last = step;
	}
	double length_s = (search->end - search->first) * step_s;
	if (!work || count < STALLS_LEAST_COUNT || longest > 1.5 * shortest + 1)
		return;
	level_s /= search->end - search->first - steps;
	double stake_s = length_s * (1 - mean_s / level_s);
	const struct table_row *culprit = find_culprit(search, stalled);
	// The program's own functions also take turns, within each of its iterations.
	bool is_own = culprit && search->is_useful[culprit->number];
	if (level_s < step_s / 4 || stake_s < STALLS_LEAST_SHARE * length_s ||
	    stake_s > STALLS_MOST_SHARE * length_s ||
	    (is_own ? steps < 3 * count || stake_s > 0.3 * length_s
		    : search->no_cpu_s > stake_s / 2))
		return;
	*pattern = (struct pattern){.stake_s = stake_s,
				    .culprit = culprit,
				    .work = work,
				    .count = count,
				    .period_s = (last - first) * step_s / (count - 1)};
}

void patterns_find(struct pattern patterns[PATTERN_KINDS], const struct run_timeline *timeline,
		   const struct table *table, const bool *is_useful, double no_cpu_s)
{
	struct search search = {.timeline = timeline,
				.table = table,
				.is_useful = is_useful,
				.no_cpu_s = no_cpu_s,
				.first = timeline->first,
				.end = timeline->end};
	for (uint32_t step = timeline->first; step < timeline->end; step++)
		search.idle_s[step] = run_timeline_idle_s(timeline, step);
	if (search.end - search.first < LEAST_STEPS)
		return;
	search.end -= 1 + (search.end - search.first) / 30;
	if (!table->variants->stretch.is_cut)
		search.first = find_start_up(&search, &patterns[PATTERN_START_UP]);
	if (search.end < search.first + LEAST_STEPS)
		return;
	try_slowdown(&search, NULL, &patterns[PATTERN_SLOWDOWN]);
	ARRAY_EACH(row, &table->rows)
		if (line_of(&search, row))
			try_slowdown(&search, row, &patterns[PATTERN_SLOWDOWN]);
	find_stalls(&search, &patterns[PATTERN_STALL]);
}
