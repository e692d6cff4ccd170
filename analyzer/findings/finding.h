// A plain sentence that a measured number backs.
#pragma once

#include "compare/table.h"

/** A loop, a line or a function that a finding is about. */
struct finding_place {
	const char *name;            // NULL for the function itself, until it is added
	const struct table_row *row; // or NULL
	double time_s;
};

struct finding {
	double stake_s; // of elapsed time
	char *text;
	const char *kind; // a stable word

	// The rest is optional.
	const char *cause;   // a stable word too
	char *remedy;        // the end of the text
	const char *variant; // that it is told of
	const char *view;    // the one that tells more, if that is not the code of its places
	ARRAY(struct finding_place) places;
	bool explains_difference;
	bool is_minor; // it is left out where room is short
};

typedef ARRAY(struct finding) finding_list;

void finding_fini(struct finding *finding);

/** This leaves it empty. */
void finding_list_fini(finding_list *findings);

/** Add @place, with a copy of its name, so that those with most time come first. */
void finding_add_place(struct finding *finding, struct finding_place place);

/** The names of its first @most places, as "a, b and 2 more". The caller frees it. */
char *finding_list_places(const struct finding *finding, uint32_t most);

/** @row's label, short enough for a sentence. The caller frees it. */
char *finding_name_of(const struct table_row *row);
