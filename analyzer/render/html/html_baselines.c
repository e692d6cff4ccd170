// What depends on the baseline, worked out for each in turn so that the page need only switch.

#include "compare/stats/ranking.h"
#include "findings/conclusions.h"
#include "findings/findings.h"
#include "render/html/html_data.h"
#include "views/views.h"

#include <math.h>

// Baselines times variants: up to 16 variants, any can be the baseline.
#define MAX_PAIRS 256
#define MAX_PARTS 14
#define LEAST_PART_S 0.0005
#define LEAST_PART_SHARE 0.01 // of the largest
#define MAX_SCALED_FUNCTIONS 30

static json_t *change_json(const struct change *change)
{
	if (!change->exists)
		return json_null();
	return json_pack("[o, o, o, o, s]", html_number(change->delta), html_number(change->pct),
			 html_number(change->joint_low_pct), html_number(change->joint_high_pct),
			 render_verdict(change));
}

struct part {
	uint32_t row;
	double delta_s;
};

static int compare_parts(const void *a, const void *b)
{
	const struct part *left = a, *right = b;
	int order = ORDER(fabs(right->delta_s), fabs(left->delta_s));
	return order ? order : ORDER(left->row, right->row);
}

/** The functions that differ most, the rest, and idle time, which add up to the whole. */
static json_t *difference_json(struct html_names *names, const struct table *table,
			       uint32_t variant)
{
	AUTO_ARRAY ARRAY(struct part) parts = {0};
	for (uint32_t index = 0; index < table->rows.count; index++)
		ARRAY_PUSH(&parts,
			   (struct part){index, table->rows.items[index].cells[variant].delta_s});
	ARRAY_SORT(&parts, compare_parts);
	json_t *largest = json_array();
	double rest_s = 0, whole_s = 0;
	ARRAY_EACH(part, &parts) {
		const struct table_row *row = &table->rows.items[part->row];
		whole_s += part->delta_s;
		double least_s = fmax(LEAST_PART_S, LEAST_PART_SHARE * fabs(parts.items->delta_s));
		if (json_array_size(largest) == MAX_PARTS || fabs(part->delta_s) < least_s) {
			rest_s += part->delta_s;
			continue;
		}
		json_array_append_new(largest,
				      json_pack("{s:o, s:o, s:o, s:o}", "name",
						html_name(names, row->label), "module",
						html_name(names, row->id.module), "delta_s",
						html_number(part->delta_s), "change",
						change_json(&row->cells[variant].change)));
	}
	double idle_s = table->outcomes[variant].idle_delta_s;
	return json_pack("{s:o, s:o, s:o, s:o}", "parts", largest, "rest_s", html_number(rest_s),
			 "idle_s", html_number(idle_s), "whole_s",
			 html_number(isnan(idle_s) ? whole_s : whole_s + idle_s));
}

/** The change in each row's Time, which is the tree's first column. */
static json_t *tree_deltas_json(const struct report *report, uint32_t variant)
{
	json_t *deltas = json_array();
	ARRAY_EACH(view, &report->views) {
		if (strcmp(view->key, "call_tree") != 0)
			continue;
		ARRAY_EACH(row, &view->rows) {
			const struct view_value
				*own = row->cells[variant],
				*base = row->cells[report->table.outcomes[variant].baseline];
			json_array_append_new(deltas, html_number((own ? own->number : 0) -
								  (base ? base->number : 0)));
		}
	}
	return deltas;
}

static json_t *against_baseline_json(struct html_names *names, const struct report *report,
				     uint32_t variant)
{
	const struct table *table = &report->table;
	if (variant == table->outcomes[variant].baseline)
		return json_null();
	json_t *functions = json_array();
	ARRAY_EACH(row, &report->views.items->rows)
		json_array_append_new(functions,
				      change_json(&row->function->cells[variant].change));
	return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o}", "against",
			 (int)table->outcomes[variant].baseline, "wall",
			 change_json(&table->outcomes[variant].wall_change), "metric",
			 change_json(&table->outcomes[variant].metric_change), "functions",
			 functions, "difference", difference_json(names, table, variant),
			 "tree_deltas_s", tree_deltas_json(report, variant));
}

static struct error *add_scaling(struct html_names *names, struct report *report, json_t *baseline)
{
	TRY(scaling_add(report));
	struct view *view = &report->views.items[--report->views.count];
	view_select(view, &(struct selection){.top = MAX_SCALED_FUNCTIONS});
	json_object_set_new(baseline, "scaling", html_view(names, view));
	view_fini(view);
	return NULL;
}

static void change_baseline(struct report *report, uint32_t baseline)
{
	if (report->table.baseline == baseline)
		return;
	ranking_set_baseline(&report->table, baseline);
	findings_find(&report->findings, &report->measures);
}

static json_t *finding_json(struct html_names *names, const struct finding *finding)
{
	json_t *links = json_array();
	ARRAY_EACH(place, &finding->places)
		if (place->row)
			json_array_append_new(links,
					      json_pack("[o, o, o]", html_text(place->name),
							html_name(names, place->row->label),
							html_name(names, place->row->id.module)));
	return json_pack("{s:o, s:o, s:b, s:o}", "text", html_text(finding->text), "stake_s",
			 html_number(finding->stake_s), "minor", finding->is_minor, "links", links);
}

static struct error *add_baseline(struct html_names *names, struct report *report,
				  json_t *baselines)
{
	const struct table *table = &report->table;
	AUTO(string_list_fini) string_list explanations = {0};
	conclusions_add(table, SENTENCE_NAME_COLUMNS, false, &explanations);
	json_t *findings = json_array(), *standings = json_array();
	ARRAY_EACH(finding, &report->findings)
		json_array_append_new(findings, finding_json(names, finding));
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		json_array_append_new(standings, against_baseline_json(names, report, variant));
	json_t *baseline =
		json_pack("{s:i, s:o, s:o, s:o}", "variant", (int)table->baseline, "explanations",
			  html_texts(&explanations), "findings", findings, "standings", standings);
	json_array_append_new(baselines, baseline);
	return add_scaling(names, report, baseline);
}

struct error *html_add_baselines(struct html_names *names, struct report *report, json_t *baselines)
{
	const struct table *table = &report->table;
	uint32_t chosen = table->baseline, count = table->variants->count;
	TRY(add_baseline(names, report, baselines));
	for (uint32_t place = 0; place < count && json_array_size(baselines) < MAX_PAIRS / count;
	     place++) {
		if (table->ranking[place] == chosen ||
		    variant_is_faulty(&table->variants->items[table->ranking[place]]))
			continue;
		change_baseline(report, table->ranking[place]);
		TRY(add_baseline(names, report, baselines));
	}
	change_baseline(report, chosen);
	return NULL;
}
