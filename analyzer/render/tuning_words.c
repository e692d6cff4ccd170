#include "render/tuning_words.h"

#include "base/progress.h"
#include "base/text.h"
#include "render/render.h"

#include <math.h>

const char *const tuning_outcome_words[TUNING_OUTCOMES] = {
	[TUNING_KEPT] = "kept",           [TUNING_DROPPED] = "dropped",
	[TUNING_SAME_CODE] = "same code", [TUNING_WRONG_ANSWER] = "wrong answer",
	[TUNING_FAILED] = "failed",
};

static void add_functions(struct buffer *text, const struct table *table,
			  const struct tuning *tuning)
{
	const struct outcome *outcome = &table->outcomes[tuning->finalist];
	if (outcome->baseline != tuning->baseline)
		return;
	const char *separator = ":";
	ARRAY_EACH(reason, &outcome->reasons) {
		if (!reason->label)
			continue;
		AUTO_FREE char *name = finding_name(reason->label);
		buffer_format(text, "%s %+.2f s in %s", separator, reason->delta_s, name);
		separator = ",";
	}
}

static char *word_answer(const struct table *table, const struct tuning *tuning)
{
	const struct stored_tuning *stored = tuning->stored;
	if (!stored->candidates.count)
		return xformat("Nothing was tried against %s.", stored->baseline);
	if (tuning->finalist == NONE)
		return xformat("Nothing was %sfaster than %s.",
			       stored->finalist ? "shown to be " : "", stored->baseline);
	char change[NUMBER_SIZE], interval[NUMBER_SIZE];
	render_interval(&tuning->change, interval);
	uint32_t rounds = table->variants->items[tuning->finalist].runs;
	AUTO_FREE char *measured = xformat("changed %s by %s%s%s in %u fresh round%s",
					   table->ranked_by_metric ? "the metric" : "the time",
					   render_change(&tuning->change, change),
					   *interval ? " " : "", interval, rounds, plural(rounds));
	struct buffer text = {0};
	if (tuning->has_winner) {
		buffer_format(&text, "Use this in place of %s. It %s", stored->baseline, measured);
		add_functions(&text, table, tuning);
	} else {
		buffer_format(&text,
			      "Nothing was shown to be faster than %s. The best candidate, %s, %s",
			      stored->baseline, stored->finalist_was,
			      variant_is_faulty(&table->variants->items[tuning->finalist])
				      ? "failed or gave a wrong answer in the fresh rounds"
				      : measured);
	}
	buffer_add_char(&text, '.');
	return buffer_take(&text);
}

static void add_setting(struct tuning_words *words, const char *label, const char *text)
{
	if (text && *text)
		ARRAY_PUSH(&words->settings, (struct tuning_setting){label, xstrdup(text)});
}

static void add_variables(struct tuning_words *words, const char *label,
			  const stored_variable_list *variables)
{
	AUTO_BUFFER struct buffer text = {0};
	ARRAY_EACH(variable, variables) {
		buffer_format(&text, "%s%s=", text.length ? " " : "", variable->name);
		buffer_add_shell_word(&text, variable->value);
	}
	add_setting(words, label, text.bytes);
}

static void add_settings(struct tuning_words *words, const struct stored_tuning *stored)
{
	if (compare_optional(stored->start, stored->baseline) != 0)
		add_setting(words, "Start from", stored->start);
	add_variables(words, "Build with", &stored->build_variables);
	add_setting(words, "Compiler", stored->compiler);
	add_setting(words, "Add flags", stored->flags);
	ARRAY_EACH(file, &stored->file_flags) {
		AUTO_FREE char *text = xformat("%s: %s", file->name,
					       *file->value ? file->value : "no added flags");
		add_setting(words, "But for", text);
	}
	add_variables(words, "Run with", &stored->env);
}

static void add_unused(struct tuning_words *words, const struct table *table,
		       const struct tuning *tuning)
{
	// What was kept is in the settings, so its place in this list is free for what was outdone.
	enum {
		OUTDONE = TUNING_KEPT
	};
	static const char *const openings[TUNING_OUTCOMES] = {
		[OUTDONE] = "Helped, but not needed with this",
		[TUNING_DROPPED] = "Tried in vain",
		[TUNING_SAME_CODE] = "Changed no code",
		[TUNING_WRONG_ANSWER] = "Gave a wrong answer",
		[TUNING_FAILED] = "Failed",
	};
	for (uint32_t group = 0; group < TUNING_OUTCOMES; group++) {
		AUTO_BUFFER struct buffer list = {0};
		ARRAY_EACH(tweak, &tuning->stored->tweaks) {
			uint32_t own =
				tuning_was_outdone(table, tuning, tweak) ? OUTDONE : tweak->outcome;
			if (tweak->outcome == TUNING_KEPT || own != group)
				continue;
			buffer_separate(&list, ", ");
			buffer_add(&list, tweak->words);
		}
		if (list.length)
			ARRAY_PUSH(&words->in_vain,
				   xformat("%s: %s.", openings[group], list.bytes));
	}
}

void tuning_words_init(struct tuning_words *words, const struct table *table,
		       const struct tuning *tuning)
{
	const struct stored_tuning *stored = tuning->stored;
	*words = (struct tuning_words){.answer = word_answer(table, tuning)};
	if (tuning->has_winner)
		add_settings(words, stored);
	add_unused(words, table, tuning);
	ARRAY_EACH(note, &stored->notes)
		ARRAY_PUSH(&words->notes, xstrdup(*note));
	AUTO_FREE char *elapsed = duration_text(round(stored->elapsed_s));
	ARRAY_PUSH(&words->notes,
		   xformat("The search took %u build%s, %u run%s and %s.", stored->builds,
			   plural(stored->builds), stored->runs, plural(stored->runs), elapsed));
}

void tuning_words_fini(struct tuning_words *words)
{
	free(words->answer);
	ARRAY_EACH(setting, &words->settings)
		free(setting->text);
	free(words->settings.items);
	string_list_fini(&words->in_vain);
	string_list_fini(&words->notes);
}
