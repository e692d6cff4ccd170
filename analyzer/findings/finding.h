// A finding is a plain sentence that a measured number backs.
#pragma once

#include "compare/table.h"

struct cause_entry;
struct search;
struct topic;

/** What is at stake must reach all of these for a finding to be told. */
struct threshold {
	double seconds;
	double share_of_wall;
	double sampling_errors;
};

/** One kind of finding. kinds.c has the table of them, and search.h says how it is used. */
struct finding_kind {
	const char *key;  // a stable word, for programs
	const char *view; // the views that tell more; NULL if the code of its places does
	struct threshold least;
	uint32_t most; // Only this many of the largest are kept; 0 keeps all.
	bool explains_difference;
	bool last_wins_tie; // Of variants with equal stakes, the last is named.

	/** Whether the rule is run for the search's variant. NULL stands for every variant. */
	bool (*applies)(const struct search *search);

	/** Offer what the search's variant shows of this kind. */
	void (*rule)(struct search *search);

	/** Write the text once all variants are seen. NULL if the rule writes it. */
	char *(*word)(const struct search *search, const struct topic *topic);
};

/** A loop, a line or a function that a finding is about. */
struct finding_place {
	const char *name; // NULL stands for the function itself, until the place is added.
	const struct table_row *row; // or NULL
	double time_s;
};

struct finding {
	const struct finding_kind *kind;
	double stake_s; // of elapsed time
	char *text;

	// The rest is optional.
	const struct cause_entry *cause;
	char *detail;        // the callee, flag or instruction set that the cause's evidence names
	char *remedy;        // The text ends with the remedy too.
	const char *variant; // the name of the variant that the finding is told of
	ARRAY(struct finding_place) places;
	bool is_minor; // The finding is left out where room is short.
};

typedef ARRAY(struct finding) finding_list;

void finding_fini(struct finding *finding);

/** Free the findings, and leave the list empty. */
void finding_list_fini(finding_list *findings);

/** Add @place, with a copy of its name, so that those with most time come first. */
void finding_add_place(struct finding *finding, struct finding_place place);

/** The names of @finding's first @most places, as "a, b and 2 more". The caller frees it. */
char *finding_list_places(const struct finding *finding, uint32_t most);

/** A function's @label, short enough for a sentence. The caller frees it. */
char *finding_name(const char *label);
