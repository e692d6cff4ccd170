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
	bool comes_first; // whatever is at stake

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

/** What to try. It owns its strings, and a zeroed one is no remedy. */
struct remedy {
	char *text; // The finding's text ends with these sentences too.

	// Where a change to the source is not needed, these are all that it takes. Each is NULL or
	// holds words between spaces.
	char *flags;     // to add in compiling and in linking
	char *variables; // NAME=VALUE, to set for the run
	bool may_change_results;
};

void remedy_fini(struct remedy *remedy);

/** The flags of @remedy, and then its variables. The caller frees the text. */
char *remedy_words(const struct remedy *remedy);

struct finding {
	const struct finding_kind *kind;
	double stake_s; // the elapsed time that it is about
	char *text;
	const char *variant; // the name of the one that it is told of; search_offer() has a default

	// The rest is optional.
	const struct cause_entry *cause;
	char *detail; // the callee, flag or instruction set that the cause's evidence names
	struct remedy remedy;
	double gain_s;       // the most that the remedy is expected to gain; 0 if that is unknown
	struct change tried; // what the remedy gave; the search fills it in, see tried.h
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
