#include "findings/counted.h"

#include "base/text.h"
#include "measures/limit.h"

#include <math.h>

// A loop that reaches this share of the memory roof has little to gain from another build.
#define NEAR_ROOF_PCT 75
#define MOST_LOOPS_NAMED 3

// Two builds do the same operations if their counts are this close. One runs clearly more
// instructions, and takes clearly longer, at these ratios.
#define SAME_FLOPS_RATIO 1.1
#define MORE_INSTRUCTIONS_RATIO 1.3
#define SLOWER_RATIO 1.1

static bool hotspot_is_at_memory_roof(const struct table *table, const struct hotspot *hotspot,
				      uint32_t variant)
{
	const struct hotspot_cell *cell = &hotspot->cells[variant];
	struct rates rates = rates_of(table, variant, &cell->work, cell->time_s);
	return rates.limit == LIMIT_MEMORY && rates.roof_pct >= NEAR_ROOF_PCT;
}

/** Whether @hotspot is at the memory roof in @variant, and no other variant runs it much faster. */
static bool is_stuck(const struct table *table, const struct hotspot *hotspot, uint32_t variant)
{
	const double much_faster = 0.75;
	for (uint32_t other = 0; other < table->variants->count; other++)
		if (hotspot->cells[other].build_id &&
		    table_summary(table, other)->width == table_summary(table, variant)->width &&
		    hotspot->cells[other].time_s < much_faster * hotspot->cells[variant].time_s)
			return false;
	return hotspot_is_at_memory_roof(table, hotspot, variant);
}

bool is_best_with_roofs(const struct search *search)
{
	const struct table *table = search->table;
	for (uint32_t place = 0; place < table->variants->count; place++)
		if (roofs_of(table, table->ranking[place]))
			return table->ranking[place] == search->variant && is_worth_tuning(search);
	return false;
}

void find_memory_roof(struct search *search)
{
	const struct table *table = search->table;
	uint32_t variant = search->variant;
	struct finding finding = {.variant = search_name(search, variant)};
	double weighted_pct = 0;
	ARRAY_EACH(loop, &search->measures->loops.all) {
		const struct hotspot_cell *cell = &loop->cells[variant];
		if (!is_stuck(table, loop, variant))
			continue;
		finding.stake_s += cell->time_s;
		weighted_pct +=
			cell->time_s * rates_of(table, variant, &cell->work, cell->time_s).roof_pct;
		finding_add_place(&finding,
				  (struct finding_place){loop->name, loop->row, cell->time_s});
	}
	if (!search_is_clear(search, variant, finding.stake_s, 0)) {
		finding_fini(&finding);
		return;
	}
	uint32_t count = finding.places.count;
	AUTO_FREE char *names = finding_list_places(&finding, MOST_LOOPS_NAMED);
	AUTO_FREE char *share = weighted_pct / finding.stake_s < 99.5
					? xformat("%.0f%% of what", weighted_pct / finding.stake_s)
					: xstrdup("as much as");
	finding.text = xformat("The loop%s at %s (%.2f s) move%s %s this machine's memory can; no "
			       "compiler or flag will make %s much faster.",
			       plural(count), names, finding.stake_s, count == 1 ? "s" : "", share,
			       count == 1 ? "it" : "them");
	search_offer(search, NULL, finding);
}

static bool is_whole(const struct work *work)
{
	return work->is_counted && !work->lacks_flops && !work->lacks_bytes && work->flops > 0;
}

/** Whether @more does the operations of @fewer, with clearly more instructions. */
static bool has_more_instructions(const struct work *more, const struct work *fewer)
{
	return is_whole(more) && is_whole(fewer) &&
	       more->flops <= SAME_FLOPS_RATIO * fewer->flops &&
	       fewer->flops <= SAME_FLOPS_RATIO * more->flops &&
	       more->instructions >= MORE_INSTRUCTIONS_RATIO * fewer->instructions;
}

void find_more_instructions(struct search *search)
{
	const struct table *table = search->table;
	if (table_summary(table, search->variant)->width !=
	    table_summary(table, search_baseline(search))->width)
		return;
	ARRAY_EACH(row, &table->rows) {
		struct variant_pair pair =
			search_pair(search, table_value(row, search->variant, COLUMN_TIME),
				    table_value(row, search_baseline(search), COLUMN_TIME));
		const struct work *more = &row->cells[pair.slow].work,
				  *fewer = &row->cells[pair.fast].work;
		double slow_s = table_value(row, pair.slow, COLUMN_TIME),
		       fast_s = table_value(row, pair.fast, COLUMN_TIME);
		if (!has_more_instructions(more, fewer) || slow_s < SLOWER_RATIO * fast_s ||
		    !table_row_difference_holds(table, row, search->variant) ||
		    !search_is_clear(search, pair.slow, slow_s - fast_s, 0))
			continue;
		struct finding finding = {.stake_s = slow_s - fast_s,
					  .variant = search_name(search, pair.slow)};
		AUTO_FREE char *name = finding_name(row->label);
		finding.text = xformat("%s runs %.1f times the instructions of %s for the same "
				       "operations in %s, and loses %.2f s.",
				       finding.variant, more->instructions / fewer->instructions,
				       search_name(search, pair.fast), name, finding.stake_s);
		search_offer_in(search, row, row, finding);
	}
}
