#include "findings/search.h"

#include "base/text.h"

static void topic_fini(struct topic *topic)
{
	finding_fini(&topic->finding);
	free(topic->sharers.items);
	free(topic->places.items);
}

void search_fini(struct search *search)
{
	ARRAY_EACH(topic, &search->topics)
		topic_fini(topic);
	free(search->topics.items);
	interner_fini(&search->strings);
}

static int compare_topics(const void *a, const void *b)
{
	const struct finding *left = &((const struct topic *)a)->finding,
			     *right = &((const struct topic *)b)->finding;
	int order = ORDER(right->stake_s, left->stake_s);
	if (order || !left->places.count || !right->places.count)
		return order;
	return strcmp(left->places.items->name, right->places.items->name);
}

static void keep_largest(struct search *search, uint32_t most)
{
	uint32_t count = search->topics.count - search->first_topic;
	if (count <= most)
		return;
	qsort(search->topics.items + search->first_topic, count, sizeof(struct topic),
	      compare_topics);
	for (; count > most; count--)
		topic_fini(&search->topics.items[--search->topics.count]);
}

void search_kind(struct search *search, const struct finding_kind *kind)
{
	search->kind = kind;
	search->first_topic = search->topics.count;
	for (search->variant = 0; search->variant < search->table->variants->count;
	     search->variant++)
		if (!kind->applies || kind->applies(search))
			kind->rule(search);
	if (kind->most)
		keep_largest(search, kind->most);
	for (uint32_t i = search->first_topic; kind->word && i < search->topics.count; i++) {
		struct topic *topic = &search->topics.items[i];
		topic->finding.text = kind->word(search, topic);

		// Among several variants, a remedy that the best does not need matters less.
		bool concerns_best = false;
		ARRAY_EACH(sharer, &topic->sharers)
			concerns_best |= *sharer == search->table->ranking[0] ||
					 search->table->outcomes[*sharer].place == 1;
		topic->finding.is_minor = topic->finding.cause && !concerns_best &&
					  search->table->variants->count > 2;
	}
}

bool search_is_clear(const struct search *search, uint32_t variant, double stake_s, double error_s)
{
	const struct threshold *least = &search->kind->least;
	return stake_s > 0 && stake_s >= least->seconds &&
	       stake_s >= least->share_of_wall * search->table->outcomes[variant].wall_s &&
	       stake_s >= least->sampling_errors * error_s;
}

static struct topic *topic_of(struct search *search, const void *subject)
{
	uint32_t index = search->first_topic;
	while (index < search->topics.count && search->topics.items[index].subject != subject)
		index++;
	if (index == search->topics.count)
		ARRAY_PUSH(&search->topics, (struct topic){.subject = subject});
	return &search->topics.items[index];
}

void search_offer(struct search *search, const void *subject, struct finding finding)
{
	struct topic *topic = topic_of(search, subject);
	bool is_worst = !topic->sharers.count || finding.stake_s > topic->finding.stake_s;
	ARRAY_PUSH(&topic->sharers, search->variant);
	ARRAY_EACH(place, &finding.places)
		ARRAY_PUSH(&topic->places,
			   (struct offered_place){search->variant,
						  intern(&search->strings, place->name),
						  place->row});
	finding_fini(is_worst ? &topic->finding : &finding);
	if (!is_worst)
		return;
	topic->finding = finding;
	topic->finding.kind = search->kind;
	topic->variant = search->variant;
	if (!finding.variant)
		topic->finding.variant = search_name(search, search->variant);
}

void search_offer_in(struct search *search, const void *subject, const struct table_row *row,
		     struct finding finding)
{
	if (row)
		finding_add_place(&finding,
				  (struct finding_place){.row = row, .time_s = finding.stake_s});
	search_offer(search, subject, finding);
}

const struct finding *search_explanation(const struct search *search, const void *subject)
{
	for (uint32_t i = 0; i < search->first_topic; i++) {
		const struct topic *topic = &search->topics.items[i];
		if (topic->subject == subject && topic->finding.kind->explains_difference)
			return &topic->finding;
	}
	return NULL;
}

bool search_has_told(const struct search *search, const char *key, uint32_t variant)
{
	for (uint32_t i = 0; i < search->first_topic; i++) {
		const struct topic *topic = &search->topics.items[i];
		ARRAY_EACH(sharer, &topic->sharers)
			if (*sharer == variant && strcmp(topic->finding.kind->key, key) == 0)
				return true;
	}
	return false;
}

bool search_has_told_place(const struct search *search, const char *key, const char *name,
			   const struct table_row *row)
{
	for (uint32_t i = 0; i < search->first_topic; i++) {
		const struct topic *topic = &search->topics.items[i];
		ARRAY_EACH(place, &topic->places)
			if (place->variant == search->variant &&
			    strcmp(topic->finding.kind->key, key) == 0 &&
			    ((name && strcmp(place->name, name) == 0) ||
			     (row && place->row == row)))
				return true;
	}
	return false;
}

struct variant_pair search_pair(const struct search *search, double own_s, double baseline_s)
{
	uint32_t own = search->variant, base = search_baseline(search);
	return own_s > baseline_s ? (struct variant_pair){.slow = own, .fast = base}
				  : (struct variant_pair){.slow = base, .fast = own};
}

bool search_ran_alike(const struct search *search, uint32_t a, uint32_t b)
{
	const struct table *table = search->table;
	const struct profile_summary *first = table_summary(table, a),
				     *second = table_summary(table, b);
	return table->outcomes[a].baseline == table->outcomes[b].baseline &&
	       first->width == second->width && compare_optional(first->cpu, second->cpu) == 0;
}

const char *search_in_variant(struct search *search)
{
	return search->table->variants->count > 1
		       ? intern_format(&search->strings, " in %s",
				       search_name(search, search->variant))
		       : "";
}

const char *search_name_or(const struct search *search, const char *alone)
{
	return search->table->variants->count > 1 ? search_name(search, search->variant) : alone;
}

double search_wall_pct(const struct search *search, double seconds)
{
	return 100 * seconds / search->table->outcomes[search->variant].wall_s;
}

bool has_right_answer(const struct search *search)
{
	return !variant_is_faulty(&search->table->variants->items[search->variant]);
}

bool is_worth_tuning(const struct search *search)
{
	return has_right_answer(search) || search->table->variants->count == 1;
}

bool has_paths_to_tune(const struct search *search)
{
	return is_worth_tuning(search) && table_summary(search->table, search->variant)->path_ns;
}

bool differs_from_baseline(const struct search *search)
{
	return search->variant != search_baseline(search) &&
	       table_difference_holds(search->table, search->variant);
}
