// Heat maps are the bulk of a large job's page, so they are packed.

#include "base/threads.h"
#include "compare/runs.h"
#include "measures/heat.h"
#include "render/html/html_data.h"

#include <math.h>

// Each builder holds a list of its run's threads, which for a million is over 100 MiB.
#define MOST_BUILDERS 4

// A bin is three digits of base 64, the largest of which stands for no thread at all.
#define DIGITS HEAT_BIN_BYTES
#define DIGIT_BITS 6
#define ZERO_DIGIT '?' // from here on, only the backslash needs an escape
#define NO_THREAD ((1u << DIGITS * DIGIT_BITS) - 1)

static json_t *grid_json(const struct heat *heat, const struct heat_grid *grid)
{
	static const struct heat_grid none;
	grid = heat->maps.count ? grid : &none;
	return json_pack("{s:o, s:o, s:b}", "across", html_texts(&grid->across), "down",
			 html_texts(&grid->down), "binned",
			 grid->rank_step > 1 || grid->thread_step > 1);
}

static json_t *map_json(const struct heat *heat, const struct heat_map *map)
{
	double min_s = INFINITY, max_s = 0;
	for (size_t bin = 0; bin < heat_bins(map->grid); bin++) {
		min_s = fmin(min_s, map->mean_s[bin]);
		max_s = fmax(max_s, map->mean_s[bin]);
	}
	if (max_s == 0)
		return json_null();
	AUTO_BUFFER struct buffer digits = {0};
	for (size_t bin = 0; bin < heat_bins(map->grid); bin++) {
		double share = map->mean_s[bin] / max_s;
		uint32_t code =
			isnan(share) ? NO_THREAD : (uint32_t)lround(share * (NO_THREAD - 1));
		for (int shift = (DIGITS - 1) * DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS)
			buffer_add_char(&digits,
					(char)(ZERO_DIGIT + (code >> shift) % (1 << DIGIT_BITS)));
	}
	return json_pack("{s:i, s:o, s:o, s:s}", "grid", map->grid != &heat->fine, "min_s",
			 html_number(min_s), "max_s", html_number(max_s), "bins",
			 buffer_text(&digits));
}

struct building {
	const struct report *report;
	size_t budget;  // in bins, for each variant
	json_t **heats; // by variant
};

static struct error *build_heat(uint32_t variant, void *argument)
{
	const struct building *building = argument;
	const struct table *table = &building->report->table;
	AUTO(heat_fini) struct heat heat = {0};
	AUTO_ARRAY index_list rows = {0};
	ARRAY_EACH(row, &building->report->views.items->rows)
		ARRAY_PUSH(&rows, row->function->number);
	if (!variant_run(table->variants, variant)->imported && !table->variants->stretch.is_cut)
		TRY(heat_build(&heat, table, &rows, variant, building->budget));
	json_t *maps = json_array();
	ARRAY_EACH(map, &heat.maps)
		json_array_append_new(maps, map_json(&heat, map));
	building->heats[variant] =
		json_pack("{s:[o, o], s:o}", "grids", grid_json(&heat, &heat.fine),
			  grid_json(&heat, &heat.coarse), "maps", maps);
	return NULL;
}

struct error *html_add_heats(const struct report *report, size_t bytes, json_t *heats)
{
	const variant_list *variants = report->table.variants;
	AUTO_FREE json_t **each = xcalloc(variants->count, sizeof(json_t *));
	int builders = runs_worth_threads(variants);
	struct error *error = threads_run(
		builders < MOST_BUILDERS ? builders : MOST_BUILDERS, variants->count, build_heat,
		&(struct building){report, bytes / DIGITS / variants->count, each});
	for (uint32_t variant = 0; variant < variants->count; variant++)
		json_array_append_new(heats, each[variant]);
	return error;
}
