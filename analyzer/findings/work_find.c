// Findings that rest on counts.

#include "base/text.h"
#include "findings/findings.h"
#include "measures/limit.h"

#include <math.h>

#define LEAST_SHARE_OF_WALL 0.05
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

/** The loops at the roof in the best variant that has counts make one finding. */
static void find_memory_roof(const struct table *table, const struct hotspots *hotspots,
			     finding_list *findings)
{
	uint32_t place = 0;
	while (place < table->variants->count && !roofs_of(table, table->ranking[place]))
		place++;
	if (place == table->variants->count ||
	    (table->variants->count > 1 &&
	     table->variants->items[table->ranking[place]].wrong_answer))
		return;
	uint32_t variant = table->ranking[place];
	struct finding finding = {.kind = "memory_roof",
				  .variant = table->variants->items[variant].name};
	double weighted_pct = 0;
	ARRAY_EACH(hotspot, &hotspots->all) {
		const struct hotspot_cell *cell = &hotspot->cells[variant];
		if (!is_stuck(table, hotspot, variant))
			continue;
		finding.stake_s += cell->time_s;
		weighted_pct +=
			cell->time_s * rates_of(table, variant, &cell->work, cell->time_s).roof_pct;
		finding_add_place(&finding, (struct finding_place){hotspot->name, hotspot->row,
								   cell->time_s});
	}
	uint32_t count = finding.places.count;
	if (!(finding.stake_s >= LEAST_SHARE_OF_WALL * table->outcomes[variant].wall_s) || !count) {
		finding_fini(&finding);
		return;
	}
	AUTO_FREE char *names = finding_list_places(&finding, MOST_LOOPS_NAMED);
	AUTO_FREE char *share = weighted_pct / finding.stake_s < 99.5
					? xformat("%.0f%% of what", weighted_pct / finding.stake_s)
					: xstrdup("as much as");
	finding.text = xformat("The loop%s at %s (%.2f s) move%s %s this machine's memory can; no "
			       "compiler or flag will make %s much faster.",
			       plural(count), names, finding.stake_s, count == 1 ? "s" : "", share,
			       count == 1 ? "it" : "them");
	ARRAY_PUSH(findings, finding);
}

static bool is_whole(const struct work *work)
{
	return work->is_counted && !work->lacks_flops && !work->lacks_bytes && work->flops > 0;
}

/** The seconds that @slow loses to @fast in @row, if more instructions explain that; else 0. */
static double loss_to_instructions(const struct table *table, const struct table_row *row,
				   uint32_t slow, uint32_t fast)
{
	const struct work *more = &row->cells[slow].work, *fewer = &row->cells[fast].work;
	double slow_s = table_value(row, slow, COLUMN_TIME),
	       fast_s = table_value(row, fast, COLUMN_TIME);
	uint32_t other = slow == table->baseline ? fast : slow;
	bool holds = is_whole(more) && is_whole(fewer) &&
		     more->flops <= SAME_FLOPS_RATIO * fewer->flops &&
		     fewer->flops <= SAME_FLOPS_RATIO * more->flops &&
		     more->instructions >= MORE_INSTRUCTIONS_RATIO * fewer->instructions &&
		     slow_s >= SLOWER_RATIO * fast_s &&
		     slow_s - fast_s >= LEAST_SHARE_OF_WALL * table->outcomes[slow].wall_s &&
		     table_summary(table, slow)->width == table_summary(table, fast)->width &&
		     table_difference_holds(table, other) &&
		     row->cells[other].change.verdict != VERDICT_INCONCLUSIVE;
	return holds ? slow_s - fast_s : 0;
}

static void find_more_instructions(const struct table *table, const struct table_row *row,
				   finding_list *findings)
{
	uint32_t slow = NONE, fast = NONE;
	double stake_s = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		const uint32_t pairs[2][2] = {{variant, table->baseline},
					      {table->baseline, variant}};
		for (int i = 0; i < 2 && variant != table->baseline; i++) {
			double loss_s = loss_to_instructions(table, row, pairs[i][0], pairs[i][1]);
			if (loss_s > stake_s) {
				stake_s = loss_s;
				slow = pairs[i][0];
				fast = pairs[i][1];
			}
		}
	}
	if (slow == NONE)
		return;
	struct finding finding = {stake_s, .kind = "more_instructions",
				  .variant = table->variants->items[slow].name};
	finding_add_place(&finding, (struct finding_place){NULL, row, stake_s});
	finding.text =
		xformat("%s runs %.1f times the instructions of %s for the same operations in %s, "
			"and loses %.2f s.",
			finding.variant,
			row->cells[slow].work.instructions / row->cells[fast].work.instructions,
			table->variants->items[fast].name, finding.places.items[0].name, stake_s);
	ARRAY_PUSH(findings, finding);
}

void work_find(const struct table *table, const struct hotspots *loops, finding_list *findings)
{
	find_memory_roof(table, loops, findings);
	ARRAY_EACH(row, &table->rows)
		find_more_instructions(table, row, findings);
}
