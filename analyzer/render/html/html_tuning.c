// The data of the page's section on a search.

#include "render/html/html_data.h"
#include "render/tuning_words.h"

static json_t *tweaks_json(const struct stored_tuning *stored)
{
	json_t *array = json_array();
	ARRAY_EACH(tweak, &stored->tweaks)
		json_array_append_new(array, json_pack("{s:o, s:o, s:s, s:o}", "name",
						       html_text(tweak->words), "detail",
						       html_text(tweak->why), "outcome",
						       tuning_outcome_words[tweak->outcome], "pct",
						       html_number(tweak->pct)));
	return array;
}

static json_t *candidates_json(const struct stored_tuning *stored)
{
	json_t *array = json_array();
	ARRAY_EACH(candidate, &stored->candidates)
		json_array_append_new(
			array,
			json_pack("{s:o, s:o, s:s, s:o, s:I}", "name", html_text(candidate->name),
				  "detail",
				  html_text(candidate->fault ? candidate->fault : candidate->flags),
				  "outcome", tuning_outcome_words[candidate->outcome], "pct",
				  html_number(candidate->pct), "runs",
				  (json_int_t)candidate->runs));
	return array;
}

json_t *html_tuning(const struct table *table)
{
	struct tuning tuning = tuning_of(table);
	if (!tuning.stored)
		return json_null();
	AUTO(tuning_words_fini) struct tuning_words words;
	tuning_words_init(&words, table, &tuning);
	json_t *settings = json_array();
	ARRAY_EACH(setting, &words.settings)
		json_array_append_new(
			settings, json_pack("[s, o]", setting->label, html_text(setting->text)));
	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "answer", html_text(words.answer), "settings",
			 settings, "notes", html_texts(&words.notes), "tweaks",
			 tweaks_json(tuning.stored), "candidates", candidates_json(tuning.stored));
}
