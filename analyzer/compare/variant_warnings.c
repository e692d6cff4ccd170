#include "compare/variant_warnings.h"

#include "base/text.h"

/** In these kinds, one variant's figures can stand for the others'. */
static bool has_rough_figures(const struct warning *warning)
{
	return is_one_of(
		warning->kind, strlen(warning->kind),
		"unsampled other_programs rate_lowered paths_in_step timer_in_step event_scaled "
		"event_period_raised event_throttled missing_binary counts_too_low");
}

void variant_warnings_add(struct variant_warnings *list, uint32_t variant,
			  const struct warning *warning)
{
	const char *subject = warning->subject ? warning->subject : "",
		   *remedy = warning->remedy ? warning->remedy : "";
	AUTO_FREE char *topic =
		has_rough_figures(warning)
			? xformat("%s\n%s", warning->kind, subject)
			: xformat("%s\n%s\n%s", warning->kind, warning->cause, remedy);
	uint32_t index = interner_number(&list->topics, topic);
	if (index == list->all.count) {
		struct warning copy = {.kind = xstrdup(warning->kind),
				       .cause = xstrdup(warning->cause)};
		warning_advise(warning_about(&copy, warning->subject), warning->remedy);
		ARRAY_PUSH(&list->all, (struct shared_warning){.first = copy});
	}
	struct shared_warning *shared = &list->all.items[index];
	if (shared->variants.count && shared->variants.items[shared->variants.count - 1] == variant)
		return;
	ARRAY_PUSH(&shared->variants, variant);
	shared->figures_differ |= strcmp(shared->first.cause, warning->cause) != 0;
}

static char *names_of(const struct shared_warning *shared, const variant_list *variants)
{
	const uint32_t most_of_all = 3;
	if (shared->variants.count == variants->count && variants->count > most_of_all)
		return xstrdup("every variant");
	struct buffer names = {0};
	ARRAY_EACH(variant, &shared->variants) {
		buffer_separate(&names, ", ");
		buffer_add(&names, variants->items[*variant].name);
	}
	return buffer_take(&names);
}

void variant_warnings_tell(struct variant_warnings *list, struct table *table)
{
	const variant_list *variants = table->variants;
	ARRAY_EACH(shared, &list->all) {
		if (variants->count > 1) {
			AUTO_FREE char *names = names_of(shared, variants);
			AUTO_FREE char *cause = shared->first.cause;
			shared->first.cause =
				shared->figures_differ
					? xformat("%s (figures of %s): %s", names,
						  variants->items[shared->variants.items[0]].name,
						  cause)
					: xformat("%s: %s", names, cause);
		}
		ARRAY_PUSH(&table->warnings, shared->first);
		free(shared->variants.items);
	}
	free(list->all.items);
	interner_fini(&list->topics);
}
