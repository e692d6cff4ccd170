// Unmatched rows of one module, and with like numbers of threads, are sorted by coverage and cut
// where it falls steeply. A stretch that gives every variant about the same coverage is offered as
// one row. Rows that are too alike to pair thus end up in one group.

#include "compare/join_guesses.h"

#include "base/text.h"
#include "names/regions.h"

#include <math.h>

#define WELL_MATCHED_PCT 90.0
#define LEAST_COVERAGE_PCT 0.5
#define LIKE_RATIO 1.5 // coverages that differ by no more are alike
#define MOST_IN_VARIANT 4
#define MOST_GUESSES 6

struct stray {
	const struct table_row *row;
	double coverage_pct;
	bool is_serial;
};

typedef ARRAY(struct stray) stray_list;

static int compare_kinds(const struct stray *a, const struct stray *b)
{
	int order = strcmp(a->row->id.module, b->row->id.module);
	return order ? order : ORDER(a->is_serial, b->is_serial);
}

static int compare_strays(const void *a, const void *b)
{
	const struct stray *left = a, *right = b;
	int order = compare_kinds(left, right);
	if (!order)
		order = ORDER(right->coverage_pct, left->coverage_pct);
	return order ? order : ORDER(left->row, right->row);
}

/** Whether every variant gives the numbers of threads, and has several in some row. */
static bool threads_tell(const struct table *table)
{
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		bool several = false;
		ARRAY_EACH(row, &table->rows)
			several |= table_value(row, variant, COLUMN_THREADS) > 1;
		if (!several)
			return false;
	}
	return true;
}

static void list_strays(const struct table *table, stray_list *strays)
{
	bool by_threads = threads_tell(table);
	ARRAY_EACH(row, &table->rows) {
		struct stray stray = {.row = row,
				      .coverage_pct = table_largest_coverage(table, row)};
		for (uint32_t variant = 0; variant < table->variants->count; variant++)
			stray.is_serial |=
				by_threads && table_value(row, variant, COLUMN_THREADS) == 1;
		if (row->id.is_own && row->id.kind != ROW_UNOBSERVED &&
		    !table_row_is_shared(table, row) && stray.coverage_pct >= LEAST_COVERAGE_PCT)
			ARRAY_PUSH(strays, stray);
	}
	ARRAY_SORT(strays, compare_strays);
}

/** Whether the rows from @first to @end give every variant about the same coverage. */
static bool is_balanced(const struct table *table, const struct stray *first,
			const struct stray *end)
{
	double least_pct = INFINITY, most_pct = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		double sum_pct = 0;
		uint32_t count = 0;
		for (const struct stray *stray = first; stray < end; stray++) {
			sum_pct += fmax(table_value(stray->row, variant, COLUMN_COVERAGE), 0);
			count += stray->row->cells[variant].present;
		}
		if (count > MOST_IN_VARIANT)
			return false;
		least_pct = fmin(least_pct, sum_pct);
		most_pct = fmax(most_pct, sum_pct);
	}
	return most_pct <= LIKE_RATIO * least_pct;
}

/** A short plain name that one of the rows has, or else a made-up one. */
static char *name_for(const struct stray *first, const struct stray *end, uint32_t number,
		      bool is_group)
{
	const size_t longest = 40;
	for (const struct stray *stray = first; !is_group && stray < end; stray++) {
		const char *name = stray->row->label;
		if (is_identifier_char(*name) && !strpbrk(name, "=+#") && strlen(name) <= longest &&
		    !region_parse(name, NULL))
			return xstrdup(name);
	}
	return xformat("%s_%u", is_group ? "group" : "pair", number);
}

static void add_guess(const struct table *table, const struct stray *first, const struct stray *end,
		      uint32_t number, struct buffer *options)
{
	bool is_group = end - first > table->variants->count;
	AUTO_FREE char *name = name_for(first, end, number, is_group);
	AUTO_BUFFER struct buffer join = {0};
	buffer_format(&join, "%s=^(", name);
	for (const struct stray *stray = first; stray < end; stray++) {
		for (const char *c = stray->row->label; *c; c++)
			buffer_format(&join, strchr("\\^$.|?*+()[]{}", *c) ? "\\%c" : "%c", *c);
		buffer_add(&join, stray + 1 < end ? "|" : ")$");
	}
	buffer_add(options, " --join ");
	buffer_add_shell_word(options, join.bytes);
}

void join_guesses_warn(struct table *table)
{
	if (!(table->matched_own_pct < WELL_MATCHED_PCT))
		return;
	AUTO_ARRAY stray_list strays = {0};
	list_strays(table, &strays);
	AUTO_BUFFER struct buffer options = {0};
	uint32_t guesses = 0;
	double own_pct = 0, gained_pct = 0;
	for (uint32_t start = 0, end; start < strays.count && guesses < MOST_GUESSES; start = end) {
		const struct stray *list = strays.items;
		for (end = start + 1;
		     end < strays.count && !compare_kinds(&list[start], &list[end]) &&
		     list[end - 1].coverage_pct <= LIKE_RATIO * list[end].coverage_pct;)
			end++;
		if (!is_balanced(table, list + start, list + end))
			continue;
		add_guess(table, list + start, list + end, ++guesses, &options);
		for (uint32_t i = start; i < end; i++)
			gained_pct += list[i].row->coverage_sum_pct;
	}
	if (!guesses)
		return;
	ARRAY_EACH(row, &table->rows)
		own_pct += row->id.is_own ? row->coverage_sum_pct : 0;
	AUTO_FREE char *remedy = xformat(
		"As a guess, from modules, coverage and threads, these rows are the same code. "
		"Joining them would make it %.1f%%:%s",
		floor(10 * (table->matched_own_pct + 100 * gained_pct / own_pct)) / 10,
		options.bytes);
	warning_advise(
		warning_add(
			&table->warnings, "unmatched",
			"only %.1f%% of the program's own time is in rows that every variant has.",
			floor(10 * table->matched_own_pct) / 10),
		remedy);
}
