// What the rules of all findings share: the threshold, the choice of a variant, and common words.
//
// A kind's rule is run once for each variant that the kind applies to, and offers a finding for
// each topic on which that variant loses time. A topic is whatever must be told only once, such as
// a function or a loop. Variants often share a fault, so of the offers on one topic, the one with
// most at stake is kept.
#pragma once

#include "findings/finding.h"
#include "measures/measures.h"

struct topic {
	const void *subject;
	struct finding finding; // the offer with most at stake
	uint32_t variant;       // that it was offered for
	index_list sharers;     // the variants that made an offer, that one among them
	ARRAY(struct offered_place {
		uint32_t variant;
		const char *name;
		const struct table_row *row;
	})
	places; // of all the offers
};

struct search {
	const struct measures *measures;
	const struct table *table;
	const struct finding_kind *kind;
	uint32_t variant;
	ARRAY(struct topic) topics; // of this kind and those before it
	uint32_t first_topic;       // the first of this kind
	struct interner strings;
};

void search_fini(struct search *search);

/** Run @kind's rule on the variants, and keep a finding for each of its topics. */
void search_kind(struct search *search, const struct finding_kind *kind);

/** Whether @stake_s reaches the kind's threshold in @variant. @error_s is its sampling error, or 0.
 */
bool search_is_clear(const struct search *search, uint32_t variant, double stake_s, double error_s);

/**
 * Offer @finding, which the search takes over. @subject tells the kind's topics apart by its
 * address, and is NULL if there is only one. A finding that is left without a text is not told,
 * and neither is a smaller one on its topic.
 */
void search_offer(struct search *search, const void *subject, struct finding finding);

/** Offer @finding, with the function @row as its one place unless that is NULL. */
void search_offer_in(struct search *search, const void *subject, const struct table_row *row,
		     struct finding finding);

/** The finding of an earlier kind that explains a difference by @subject, or NULL. */
const struct finding *search_explanation(const struct search *search, const void *subject);

/** Whether the earlier kind @key made an offer for @variant. */
bool search_has_told(const struct search *search, const char *key, uint32_t variant);

/**
 * Whether it made one for the search's variant with a place that is called @name, or that lies in
 * the function @row. Either may be NULL.
 */
bool search_has_told_place(const struct search *search, const char *key, const char *name,
			   const struct table_row *row);

static inline uint32_t search_baseline(const struct search *search)
{
	return search->table->outcomes[search->variant].baseline;
}

/** The search's variant and the baseline, as the slower and the faster in some respect. */
struct variant_pair {
	uint32_t slow;
	uint32_t fast;
};

/** The pair in which the search's variant takes @own_s and the baseline @baseline_s. */
struct variant_pair search_pair(const struct search *search, double own_s, double baseline_s);

/** Whether @a and @b solved one problem, on one kind of CPU and at one width. */
bool search_ran_alike(const struct search *search, uint32_t a, uint32_t b);

static inline const char *search_name(const struct search *search, uint32_t variant)
{
	return search->table->variants->items[variant].name;
}

/** " in gcc" for the search's variant, or nothing if there is no other. */
const char *search_in_variant(struct search *search);

/** The name of the search's variant, or @alone, such as "the run", if there is no other. */
const char *search_name_or(const struct search *search, const char *alone);

/** The share of the wall time of the search's variant that @seconds are, as a percentage. */
double search_wall_pct(const struct search *search, double seconds);

// These are choices for finding_kind.applies.

bool has_right_answer(const struct search *search);

/** Nothing is to be learnt from tuning a variant whose answer is wrong, unless it is the only one.
 */
bool is_worth_tuning(const struct search *search);

/** Whether the variant is worth tuning, and has call paths. */
bool has_paths_to_tune(const struct search *search);

/** Whether the variant's difference from the baseline is fit to draw conclusions from. */
bool differs_from_baseline(const struct search *search);
