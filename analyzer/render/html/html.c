#include "render/html/html.h"

#include "compare/notes.h"
#include "render/annotation.h"
#include "render/html/html_data.h"
#include "render/text/headline.h"

#include <math.h>

// With the page's own sources, these keep a file under 10 MB, which mail servers accept.
#define TABLES_BYTES 4400000
#define CODE_BYTES 900000
#define HEAT_BYTES 3800000
#define MATRIX_BYTES 500000 // These are taken from the heat maps' share.

// A matrix shows all pairs of ranks, so its table has only the heaviest.
#define MOST_PAIRS 200

#define LEAST_ROW_BYTES 60
#define LEAST_CELL_BYTES 8

#define ANNOTATED_PCT 0.2

#define DIGITS 9
#define PLAIN_COLUMNS 100

/** Within a script element, only a `<` can end the data early. */
static int add_escaped(const char *bytes, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == '<')
			buffer_add(out, "\\u003c");
		else
			buffer_add_char(out, bytes[i]);
	}
	return 0;
}

static void add_json(struct buffer *out, const json_t *json)
{
	json_dump_callback(json, add_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
}

/** [text, enum relevance] for each. */
static json_t *warnings_json(const struct table *table)
{
	json_t *array = json_array();
	ARRAY_EACH(warning, &table->warnings) {
		AUTO_FREE char *text = warning_text(warning);
		json_array_append_new(array, json_pack("[o, i]", html_text(text),
						       (int)notes_relevance(table, warning)));
	}
	return array;
}

/** Roughly the bytes of @json, in a small part of the time that writing them takes. */
static size_t estimate_bytes(json_t *json)
{
	size_t bytes = 2 + json_string_length(json), index;
	const char *key;
	json_t *item;
	json_array_foreach(json, index, item)
		bytes += estimate_bytes(item);
	json_object_foreach(json, key, item)
		bytes += strlen(key) + 3 + estimate_bytes(item);
	double thousandths = 1000 * json_real_value(json);
	return bytes + (fabs(thousandths - round(thousandths)) > 1e-6 ? DIGITS : 0);
}

/** @tables is set even if this fails. */
static struct error *gather_tables(struct report *report, bool trimmed, json_t **tables)
{
	const struct table *table = &report->table;
	const struct view *functions = report->views.items;
	struct html_names names = {.list = json_array()};
	json_t *ranking = json_array(), *views = json_object(), *baselines = json_array();
	for (uint32_t place = 0; place < table->variants->count; place++)
		json_array_append_new(ranking, json_integer(table->ranking[place]));
	ARRAY_EACH(view, &report->views)
		if (view != functions && !view->series_column)
			json_object_set_new(views, view->key, html_view(&names, view));
	json_t *root = *tables = json_pack(
		"{s:s, s:o, s:o, s:b, s:o, s:o, s:o, s:i, s:b, s:o, s:o, s:o, s:o}", "version",
		CROSSPROF_VERSION, "variants", html_variants(table, functions), "ranking", ranking,
		"ranked_by_metric", table->ranked_by_metric, "matched_own_pct",
		html_number(table->matched_own_pct), "columns", html_columns(functions),
		"functions", html_functions(&names, functions), "hidden", (int)functions->hidden,
		"trimmed", trimmed, "views", views, "warnings", warnings_json(table), "baselines",
		baselines, "names", names.list);
	json_object_set_new(root, "notes", html_texts(&functions->notes));
	json_object_set_new(root, "tuning", html_tuning(table));
	json_object_set_new(root, "failed", html_failed_variants(table->variants));
	struct error *error = html_add_baselines(&names, report, baselines);
	ARRAY_EACH(view, &report->views)
		if (view->series_column && !error)
			error = html_add_timeline(&names, report, view, root);
	json_object_set_new(
		root, "more_is_better",
		json_boolean(table->variants->items[table->baseline].more_metric_is_better));
	interner_fini(&names.seen);
	return error;
}

static struct error *add_tables_that_fit(struct report *report, const struct selection *selection,
					 struct buffer *out)
{
	ARRAY_EACH(view, &report->views)
		if (strcmp(view->key, "messages") == 0)
			view_select(view, &(struct selection){.top = MOST_PAIRS});
	double top = 0;
	ARRAY_EACH(view, &report->views)
		top = fmax(top, view->rows.count);
	// No row takes less, so more than this many need not be tried.
	double most = floor((double)TABLES_BYTES /
			    (LEAST_ROW_BYTES + LEAST_CELL_BYTES * report->table.variants->count));
	size_t start = out->length;
	for (bool trimmed = top > most;; trimmed = true) {
		top = fmin(top, most);
		ARRAY_EACH(view, &report->views)
			if (trimmed)
				view_select(
					view,
					&(struct selection){
						.top = (uint32_t)top,
						.min_coverage_pct = selection->min_coverage_pct,
						.filter = view->is_tree ? NULL : selection->filter,
						.is_strict = true});
		json_auto_t *tables = NULL;
		TRY(gather_tables(report, trimmed, &tables));
		double excess = (double)estimate_bytes(tables) / TABLES_BYTES;
		if (excess <= 1.2 || top <= 1) {
			add_json(out, tables);
			excess = (double)(out->length - start) / TABLES_BYTES;
		}
		if (excess <= 1 || top <= 1)
			return NULL;
		buffer_truncate(out, start);
		top = fmax(1, floor(0.9 * top / excess));
	}
}

/** An object with the annotations of the hot rows, by their places, as far as there is room. */
static struct error *add_code(const struct report *report, struct buffer *out)
{
	AUTO(annotator_fini) struct annotator annotator;
	TRY(annotator_init(&annotator, report));
	const struct view *functions = report->views.items;
	size_t start = out->length;
	buffer_add_char(out, '{');
	for (uint32_t index = 0, misses = 0; index < functions->rows.count && misses < 10;
	     index++) {
		if (functions->rows.items[index].weight < ANNOTATED_PCT)
			continue;
		AUTO(annotation_fini) struct annotation annotation;
		annotation_init(&annotation, &annotator, functions->rows.items[index].function);
		if (!annotation.lines.count && !annotation.loops.count)
			continue;
		json_auto_t *json = annotation_json(&report->table, &annotation);
		size_t before = out->length;
		buffer_format(out, "%s\"%u\":", before > start + 1 ? "," : "", index);
		add_json(out, json);
		if (out->length - start > CODE_BYTES) {
			buffer_truncate(out, before);
			misses++;
		}
	}
	buffer_add_char(out, '}');
	return NULL;
}

/** The ranking as text, for the previews of mail programs, which run no script. */
static void add_plain_answer(const struct table *table, struct buffer *out)
{
	AUTO_BUFFER struct buffer text = {0};
	terminal_add_headline(
		&(struct terminal){.out = &text,
				   .options = &(struct render_options){.columns = PLAIN_COLUMNS}},
		table);
	for (const char *c = buffer_text(&text); *c; c++) {
		if (*c == '<' || *c == '&')
			buffer_format(out, "&#%d;", *c);
		else
			buffer_add_char(out, *c);
	}
}

/** Copy the template from *@rest up to @slot, and step over that. */
static void copy_until(const char **rest, const char *slot, struct buffer *out)
{
	const char *at = strstr(*rest, slot);
	buffer_add_bytes(out, *rest, (size_t)(at - *rest));
	*rest = at + strlen(slot);
}

struct error *render_html(struct report *report, const struct selection *selection,
			  struct buffer *out)
{
	const char *rest = html_template;
	copy_until(&rest, "{{answer}}", out);
	add_plain_answer(&report->table, out);
	copy_until(&rest, "{{tables}}", out);
	TRY(add_tables_that_fit(report, selection, out));
	copy_until(&rest, "{{code}}", out);
	TRY(add_code(report, out));
	copy_until(&rest, "{{heats}}", out);
	json_auto_t *heats = json_array();
	bool has_messages = messages_were_recorded(&report->measures.messages);
	TRY(html_add_heats(report, HEAT_BYTES - (has_messages ? MATRIX_BYTES : 0), heats));
	add_json(out, heats);
	copy_until(&rest, "{{matrices}}", out);
	json_auto_t *matrices = json_array();
	TRY(html_add_matrices(report, MATRIX_BYTES, matrices));
	add_json(out, matrices);
	buffer_add(out, rest);
	return NULL;
}
