// The parts of the page's data. page/data.js gives their shapes.
#pragma once

#include "render/render.h"

#include <jansson.h>

/** Names can be long and recur often, so the data has each once, and elsewhere its number. */
struct html_names {
	struct interner seen;
	json_t *list;
};

/** Each of these functions gives JSON's null for NULL or NAN. */
json_t *html_name(struct html_names *names, const char *name);
json_t *html_text(const char *text);
json_t *html_number(double value);
json_t *html_texts(const string_list *texts);

json_t *html_variants(const struct table *table, const struct view *functions);
json_t *html_failed_variants(const variant_list *variants);
json_t *html_tuning(const struct table *table);
json_t *html_columns(const struct view *functions);
json_t *html_functions(struct html_names *names, const struct view *functions);
json_t *html_view(struct html_names *names, const struct view *view);

/** Append to @baselines all that depends on the baseline, for the one that was asked for, and for
 * each sound variant that there is room for. */
struct error *html_add_baselines(struct html_names *names, struct report *report,
				 json_t *baselines);

/** Give @root its "timeline", from @view. */
struct error *html_add_timeline(struct html_names *names, const struct report *report,
				const struct view *view, json_t *root);

/** Append each variant's heat maps to @heats, in about @bytes altogether. */
struct error *html_add_heats(const struct report *report, size_t bytes, json_t *heats);

/** Append each variant's matrix of messages, or null, to @matrices, in at most @bytes altogether.
 */
struct error *html_add_matrices(const struct report *report, size_t bytes, json_t *matrices);
