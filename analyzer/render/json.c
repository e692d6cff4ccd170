#include "base/text.h"
#include "render/render.h"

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

static json_t *change_json(struct change change)
{
	if (!change.exists)
		return json_null();
	return json_pack("{s:o, s:o, s:n, s:n, s:s}", "delta_s", real_or_null(change.delta_s),
			 "pct", real_or_null(change.pct), "low_pct", "high_pct", "verdict",
			 "untested");
}

static json_t *variant_json(const struct table *table, uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	const struct profile_summary *summary = &variant->profile.summary;
	bool recorded = !variant->imported;
	double wall_s = table_wall_s(table, index);
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{"name", text_or_null(variant->name)},
		{"runs", json_integer(1)},
		{"wall_s", real_or_null(wall_s)},
		{"hosts", count_if(recorded, summary->hosts)},
		{"ranks", count_if(recorded, summary->ranks)},
		{"threads", count_if(recorded, summary->threads)},
		{"width", count_if(recorded, summary->width)},
		{"idle_s", real_or_null(table_idle_s(table, index))},
		{"engine", text_or_null(summary->engine)},
		{"complete", json_boolean(summary->complete || !recorded)},
		{"change", change_json(table_wall_change(table, index))},
		{"imported", json_boolean(!recorded)},
		{"command", text_or_null(summary->command)},
		{"date", text_or_null(summary->date)},
		{"cpu", text_or_null(summary->cpu)},
		{"omp_settings", text_array(&variant->profile.settings)},
		{"kernel_time", text_or_null(summary->kernel_time)},
		{"selection",
		 text_or_null(recorded && *summary->selection ? summary->selection : NULL)},
		{"samples", count_if(recorded, summary->samples)},
		{"complete_paths_pct",
		 real_or_null(summary->path_ns ? 100 * ((double)summary->complete_path_ns /
							(double)summary->path_ns)
					       : NAN)},
	};
	json_t *object = json_object();
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		json_object_set_new(object, fields[i].key, fields[i].value);
	return object;
}

static json_t *cell_json(const struct table *table, const struct table_row *row, uint32_t variant)
{
	const struct cell *cell = &row->cells[variant];
	if (!cell->present)
		return json_null();
	json_t *object = json_object();
	for (int metric = 0; metric < METRICS; metric++) {
		double value = cell->values[metric];
		bool whole = metric == METRIC_THREADS && value == floor(value);
		json_object_set_new(object, metric_names[metric].key,
				    whole ? json_integer((json_int_t)value) : real_or_null(value));
	}
	json_t *symbols = json_array();
	ARRAY_EACH(symbol, &cell->symbols)
		json_array_append_new(symbols, text_or_null(symbol->name));
	json_object_set_new(object, "symbols", symbols);
	json_t *events = json_object();
	json_object_set_new(object, "events", events);
	for (uint32_t column = METRICS; column < table_columns(table); column++) {
		double value = table_value(row, variant, column);
		AUTO_FREE char *name = valid_utf8(render_title(table, column, false));
		if (table_column_is_ipc(table, column))
			json_object_set_new(object, "ipc", real_or_null(value));
		else
			json_object_set_new(events, name,
					    value < 0x1p62 ? json_integer((json_int_t)(value + 0.5))
							   : real_or_null(value));
	}
	json_object_set_new(object, "change", change_json(table_row_change(table, row, variant)));
	return object;
}

static json_t *row_json(const struct table *table, const struct table_row *row)
{
	json_t *cells = json_array();
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		json_array_append_new(cells, cell_json(table, row, variant));
	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", text_or_null(row->id.name), "module",
			 text_or_null(row->id.module), "file", text_or_null(row->id.file), "line",
			 count_if(row->id.line, row->id.line), "cells", cells);
}

static int add_to_buffer(const char *bytes, size_t size, void *out)
{
	buffer_add_bytes(out, bytes, size);
	return 0;
}

void render_json(const struct table *table, const struct render_options *options,
		 struct buffer *out)
{
	json_t *variants = json_array();
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		json_array_append_new(variants, variant_json(table, variant));
	json_t *functions = json_array();
	for (uint32_t row = 0; row < table->shown; row++)
		json_array_append_new(functions, row_json(table, &table->rows.items[row]));
	json_auto_t *root =
		json_pack("{s:i, s:o, s:o, s:o, s:o}", "schema", JSON_SCHEMA, "variants", variants,
			  "matched_pct", real_or_null(table->matched_pct), "functions", functions,
			  "warnings", text_array(&table->warnings));
	json_dump_callback(root, add_to_buffer, out, JSON_INDENT(1));
	buffer_add_char(out, '\n');
}
