#include "base/text.h"
#include "compare/preemption.h"
#include "compare/stats/ranking.h"
#include "compare/tuning.h"
#include "findings/causes.h"
#include "measures/limit.h"
#include "measures/usage.h"
#include "render/annotation.h"

#include <jansson.h>
#include <math.h>

#define JSON_SCHEMA 1

static json_t *text_or_null(const char *text)
{
	AUTO_FREE char *valid = text ? valid_utf8(text) : NULL;
	return valid ? json_string(valid) : json_null();
}

static json_t *real_or_null(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *whole_or_null(double value)
{
	return isfinite(value) ? json_integer(llround(value)) : json_null();
}

static json_t *count_if(bool known, uint64_t count)
{
	return known ? json_integer((json_int_t)count) : json_null();
}

static json_t *text_array(const string_list *texts)
{
	json_t *array = json_array();
	ARRAY_EACH(text, texts)
		json_array_append_new(array, text_or_null(*text));
	return array;
}

static json_t *change_json(const struct change *change, const char *delta_key)
{
	if (!change->exists)
		return json_null();
	return json_pack("{s:o, s:o, s:o, s:o, s:s, s:b, s:o, s:o, s:b}", delta_key,
			 real_or_null(change->delta), "pct", real_or_null(change->pct), "low_pct",
			 real_or_null(change->low_pct), "high_pct", real_or_null(change->high_pct),
			 "verdict", verdict_names[change->verdict], "paired", change->paired,
			 "joint_low_pct", real_or_null(change->joint_low_pct), "joint_high_pct",
			 real_or_null(change->joint_high_pct), "same", change->same);
}

static json_t *reasons_json(const struct outcome *outcome)
{
	json_t *array = json_array();
	ARRAY_EACH(reason, &outcome->reasons)
		json_array_append_new(array,
				      json_pack("{s:o, s:o}", "name", text_or_null(reason->label),
						"delta_s", real_or_null(reason->delta_s)));
	return array;
}

static json_t *roofs_json(const struct table *table, uint32_t variant)
{
	const struct profile_roofs *roofs = roofs_of(table, variant);
	json_t *object = roofs ? json_object() : json_null();
	for (size_t i = 0; roofs && i < ROOF_KINDS; i++)
		json_object_set_new(object, roof_keys[i],
				    real_or_null(roof_of_kind(table, variant, i)));
	return object;
}

static json_t *variant_json(const struct table *table, uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	const struct outcome *outcome = &table->outcomes[index];
	const struct run *first = variant_run(table->variants, index);
	const struct profile_summary *summary = &first->profile.summary;
	bool recorded = !first->imported;
	json_t *walls = json_array(), *numbers = json_array(), *disturbed = json_array();
	json_t *failed = json_array();
	ARRAY_EACH(number, &variant->failed_runs)
		json_array_append_new(failed, json_integer(*number));
	struct usage usage = usage_of(table->variants, index);
	uint64_t samples = 0;
	double path_ns = 0, complete_path_ns = 0, preempted_s = preemption_seconds(table, index);
	for (const struct run *run = first; recorded && run < first + variant->runs; run++) {
		json_array_append_new(walls, json_real((double)run->profile.summary.wall_ns / 1e9));
		json_array_append_new(numbers, json_integer(run->number));
		if (table_run_is_disturbed(table, (uint32_t)(run - table->variants->runs.items)))
			json_array_append_new(disturbed, json_integer(run->number));
		samples += run->profile.summary.samples;
		path_ns += (double)run->profile.summary.path_ns;
		complete_path_ns += (double)run->profile.summary.complete_path_ns;
	}
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{"name", text_or_null(variant->name)},
		{"runs", json_integer(variant->runs)},
		{"wall_s", real_or_null(outcome->wall_s)},
		{"hosts", count_if(recorded, summary->hosts)},
		{"ranks", count_if(recorded, summary->ranks)},
		{"threads", count_if(recorded, summary->threads)},
		{"width", count_if(recorded, summary->width)},
		{"idle_s", real_or_null(table_idle_s(table, index))},
		{"engine", text_or_null(summary->engine)},
		{"complete", json_boolean(summary->complete || !recorded)},
		{"change", change_json(&outcome->wall_change, "delta_s")},
		{"explained_by", reasons_json(outcome)},
		{"place", count_if(outcome->place, outcome->place)},
		{"run_wall_s", walls},
		{"metric", real_or_null(outcome->metric)},
		{"metric_change", change_json(&outcome->metric_change, "delta")},
		{"wrong_answer", text_or_null(variant->wrong_answer)},
		{"failed_runs", failed},
		{"erratic", json_boolean(outcome->is_erratic)},
		{"problem", text_or_null(variant->problem)},
		{"baseline", text_or_null(table->variants->items[outcome->baseline].name)},
		{"same_build_as",
		 text_or_null(outcome->twin == NONE ? NULL
						    : table->variants->items[outcome->twin].name)},
		{"workers", count_if(recorded, summary->workers)},
		{"imported", json_boolean(!recorded)},
		{"command", text_or_null(summary->command)},
		{"date", text_or_null(summary->date)},
		{"cpu", text_or_null(summary->cpu)},
		{"omp_settings", text_array(&first->profile.settings)},
		{"kernel_time", text_or_null(summary->kernel_time)},
		{"selection",
		 text_or_null(recorded && *summary->selection ? summary->selection : NULL)},
		{"samples", count_if(recorded, samples)},
		{"complete_paths_pct", real_or_null(100 * (complete_path_ns / path_ns))},
		{"run_numbers", numbers},
		{"disturbed_runs", disturbed},
		{"preempted_s", real_or_null(preempted_s)},
		{"blocked_s", real_or_null(table_idle_s(table, index) - preempted_s)},
		{"rounds", count_if(outcome->rounds, outcome->rounds)},
		{"rounds_needed", count_if(outcome->rounds_needed, outcome->rounds_needed)},
		{"peak_memory_bytes", whole_or_null(usage.peak_memory_bytes)},
		{"page_faults", whole_or_null(usage.page_faults)},
		{"gflops_source", text_or_null(gflops_source_names[outcome->gflops_source])},
		{"roofs", roofs_json(table, index)},
		{"clock_error_s",
		 real_or_null(summary->step_ns && summary->clock_error_ns != UNKNOWN
				      ? (double)summary->clock_error_ns / 1e9
				      : NAN)},
	};
	json_t *object = json_object();
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		json_object_set_new(object, fields[i].key, fields[i].value);
	return object;
}

static json_t *symbols_json(const symbol_list *symbols)
{
	json_t *array = json_array();
	ARRAY_EACH(symbol, symbols)
		json_array_append_new(array, text_or_null(symbol->name));
	return array;
}

static json_t *series_json(const struct time_series *series)
{
	json_t *array = json_array();
	for (uint32_t step = 0; step < series->count; step++)
		json_array_append_new(array, json_real(series->values_s[step]));
	return array;
}

static json_t *parts_json(const part_list *parts)
{
	json_t *object = json_object();
	ARRAY_EACH(part, parts) {
		AUTO_FREE char *key = valid_utf8(part->name);
		json_object_set_new(object, key, json_real(part->seconds));
	}
	return object;
}

static json_t *sizes_json(const double *sizes)
{
	json_t *array = sizes ? json_array() : json_null();
	for (uint32_t i = 0; sizes && i < SIZE_CLASSES; i++)
		if (sizes[i] > 0)
			json_array_append_new(array,
					      json_pack("{s:I, s:o}", "up_to_bytes",
							(json_int_t)size_class_bytes(i), "calls",
							sizes[i] == floor(sizes[i])
								? whole_or_null(sizes[i])
								: json_real(sizes[i])));
	return array;
}

static json_t *stretch_json(const struct stretch *stretch)
{
	return stretch->is_cut ? json_pack("{s:f, s:f}", "from_s", (double)stretch->from_ns / 1e9,
					   "to_s", (double)stretch->to_ns / 1e9)
			       : json_null();
}

static json_t *value_json(const struct view *view, const struct view_row *row, uint32_t variant,
			  uint32_t column)
{
	struct view_value value = view_value(row, variant, column);
	enum view_unit unit = view_unit(view, row, column);
	bool whole = (unit == UNIT_EVENTS && view->fixed_columns) ||
		     ((unit == UNIT_EVENTS || unit == UNIT_COUNT) &&
		      value.number == floor(value.number));
	if (whole && fabs(value.number) < 0x1p62)
		return json_integer(llround(value.number));
	return unit == UNIT_TEXT      ? text_or_null(value.text)
	       : unit == UNIT_CHANGE  ? change_json(value.change, "delta_s")
	       : unit == UNIT_SYMBOLS ? symbols_json(value.symbols)
	       : unit == UNIT_REMARKS ? remarks_json(value.remarks)
	       : unit == UNIT_SERIES  ? series_json(value.series)
	       : unit == UNIT_PARTS   ? parts_json(value.parts)
	       : unit == UNIT_SIZES   ? sizes_json(value.sizes)
	       : unit == UNIT_GROUP   ? json_object()
				      : real_or_null(value.number);
}

static json_t *cell_json(const struct view *view, const struct view_row *row, uint32_t variant)
{
	if (!row->cells[variant])
		return json_null();
	json_t *cell = json_object(), *group = cell;
	for (uint32_t column = 0; column < view->column_count; column++) {
		enum view_unit unit = view->columns[column].unit;
		AUTO_FREE char *key = valid_utf8(view->columns[column].key);
		json_t *value = value_json(view, row, variant, column);
		json_object_set_new(unit == UNIT_EVENTS ? group : cell, key, value);
		group = unit == UNIT_GROUP ? value : group;
		enum bound bound = row->cells[variant][column].bound;
		if (bound) {
			AUTO_FREE char *bound_key = xformat("%s_bound", key);
			json_object_set_new(cell, bound_key, json_string(bound_names[bound]));
		}
	}
	return cell;
}

static json_t *row_json(const struct view *view, const struct view_row *row)
{
	json_t *cells = json_array();
	for (uint32_t variant = 0; variant < view->variants; variant++)
		json_array_append_new(cells, cell_json(view, row, variant));
	json_t *object = json_pack("{s:o}", "name", text_or_null(row->name));
	if (view->detail_key)
		json_object_set_new(object, view->detail_key, text_or_null(row->detail));
	if (row->file || row->function) {
		json_object_set_new(object, "file", text_or_null(row->file));
		json_object_set_new(object, "line", count_if(row->line, row->line));
	}
	if (view->is_tree)
		json_object_set_new(object, "depth", json_integer(row->depth));
	json_object_set_new(object, "cells", cells);
	return object;
}

static json_t *view_json(const struct view *view)
{
	json_t *array = json_array();
	for (uint32_t variant = 0; view->of_facts && variant < view->variants; variant++) {
		json_t *facts = json_object();
		ARRAY_EACH(row, &view->rows)
			json_object_set_new(facts, row->key, value_json(view, row, variant, 0));
		json_array_append_new(array, facts);
	}
	ARRAY_EACH(row, &view->rows)
		if (!view->of_facts && !row->for_people)
			json_array_append_new(array, row_json(view, row));
	return array;
}

static json_t *failed_json(const variant_list *variants)
{
	json_t *array = json_array();
	ARRAY_EACH(failed, &variants->failed)
		json_array_append_new(array,
				      json_pack("{s:o, s:o}", "name", text_or_null(failed->name),
						"reason", text_or_null(failed->reason)));
	return array;
}

static json_t *lead_json(const struct table *table)
{
	uint32_t rival = ranking_closest_rival(table, 0);
	if (rival == NONE)
		return json_null();
	const struct change *weakest = &table->outcomes[rival].lead;
	const struct variant *variants = table->variants->items;
	return json_pack("{s:o, s:o, s:b, s:o}", "first",
			 text_or_null(variants[table->ranking[0]].name), "second",
			 text_or_null(variants[table->ranking[1]].name), "clear",
			 weakest->verdict == VERDICT_FASTER && !weakest->same, "change",
			 change_json(&table->outcomes[table->ranking[1]].lead, "delta"));
}

static json_t *finding_json(const struct finding *finding)
{
	json_t *places = json_array();
	ARRAY_EACH(place, &finding->places)
		json_array_append_new(
			places,
			json_pack("{s:o, s:o, s:o}", "name", text_or_null(place->name), "function",
				  text_or_null(place->row ? place->row->id.name : NULL), "stake_s",
				  real_or_null(place->time_s)));
	return json_pack("{s:o, s:o, s:o, s:o, s:s, s:s?, s:o, s:o, s:o}", "text",
			 text_or_null(finding->text), "stake_s", real_or_null(finding->stake_s),
			 "gain_s", real_or_null(finding->gain_s > 0 ? finding->gain_s : NAN),
			 "tried", change_json(&finding->tried, "delta"), "kind", finding->kind->key,
			 "cause", finding->cause ? finding->cause->key : NULL, "remedy",
			 text_or_null(finding->remedy.text), "variant",
			 text_or_null(finding->variant), "places", places);
}

static json_t *variables_json(const stored_variable_list *variables)
{
	json_t *object = json_object();
	ARRAY_EACH(variable, variables)
		json_object_set_new(object, variable->name, text_or_null(variable->value));
	return object;
}

static json_t *tuning_json(const struct table *table)
{
	struct tuning tuning = tuning_of(table);
	const struct stored_tuning *stored = tuning.stored;
	if (!stored)
		return json_null();
	json_t *tried = json_array(), *notes = json_array();
	ARRAY_EACH(candidate, &stored->candidates)
		json_array_append_new(
			tried, json_pack("{s:s, s:s, s:o, s:s, s:s, s:o, s:I, s:s?}", "name",
					 candidate->name, "flags", candidate->flags, "env",
					 variables_json(&candidate->env), "why", candidate->why,
					 "outcome", tuning_outcome_names[candidate->outcome], "pct",
					 real_or_null(candidate->pct), "runs",
					 (json_int_t)candidate->runs, "fault", candidate->fault));
	ARRAY_EACH(note, &stored->notes)
		json_array_append_new(notes, text_or_null(*note));
	json_t *change =
		tuning.has_winner
			? change_json(&tuning.change, table->ranked_by_metric ? "delta" : "delta_s")
			: json_null();
	return json_pack("{s:s, s:s, s:s?, s:s, s:o, s:o, s:o, s:o, s:I, s:I, s:o, s:o, s:o}",
			 "best", stored->best, "start", stored->start, "compiler", stored->compiler,
			 "flags", stored->flags, "file_flags", variables_json(&stored->file_flags),
			 "build_env", variables_json(&stored->build_variables), "env",
			 variables_json(&stored->env), "change", change, "builds",
			 (json_int_t)stored->builds, "runs", (json_int_t)stored->runs, "elapsed_s",
			 real_or_null(stored->elapsed_s), "tried", tried, "notes", notes);
}

static json_t *report_json(const struct report *report)
{
	const struct table *table = &report->table;
	json_t *variants = json_array();
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		json_array_append_new(variants, variant_json(table, variant));
	json_t *root = json_pack("{s:i, s:o, s:o, s:o}", "schema", JSON_SCHEMA, "variants",
				 variants, "matched_pct", real_or_null(table->matched_pct),
				 "matched_own_pct", real_or_null(table->matched_own_pct));

	json_t *notes = json_object();
	ARRAY_EACH(view, &report->views) {
		json_object_set_new(root, view->key, view_json(view));
		if (view->title)
			json_object_set_new(notes, view->key, text_array(&view->notes));
	}
	json_t *findings = json_array();
	ARRAY_EACH(finding, &report->findings)
		json_array_append_new(findings, finding_json(finding));
	json_object_set_new(root, "failed_variants", failed_json(table->variants));
	json_object_set_new(root, "stretch", stretch_json(&table->variants->stretch));
	json_object_set_new(root, "lead", lead_json(table));
	json_object_set_new(root, "tuning", tuning_json(table));
	json_object_set_new(root, "findings", findings);
	json_object_set_new(root, "notes", notes);
	AUTO(string_list_fini) string_list warnings = {0};
	table_list_warnings(table, &warnings);
	json_object_set_new(root, "warnings", text_array(&warnings));
	return root;
}

static int add_to_buffer(const char *bytes, size_t size, void *out)
{
	buffer_add_bytes(out, bytes, size);
	return 0;
}

void render_json(const struct report *report, const struct render_options *options,
		 struct buffer *out)
{
	json_auto_t *root = report_json(report);
	json_dump_callback(root, add_to_buffer, out, JSON_INDENT(1));
	buffer_add_char(out, '\n');
}
