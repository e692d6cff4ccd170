// One function's source with each variant's time beside it, and each variant's hot instructions.
#pragma once

#include "profile/hot_code.h"
#include "views/report.h"

struct annotated_line {
	const char *file;
	uint32_t line;
	const char *text;              // or NULL
	const struct hotspot *hotspot; // with its times; NULL if it has none
};

struct annotated_instruction {
	uint64_t address;
	const char *text;
	uint32_t line;
	double time_s;
};

/** A loop of one variant, or its hot code outside the innermost loops. */
struct annotated_loop {
	uint32_t variant;
	const struct hotspot *hotspot; // NULL outside the loops
	const char *verdict;           // whether it was vectorised, or NULL
	struct remedy remedy;          // for the reason in that verdict
	double time_s;
	ARRAY(struct annotated_instruction) instructions;
};

struct annotation {
	const struct table_row *row;
	ARRAY(struct annotated_line) lines; // the function's own file first
	ARRAY(struct annotated_loop) loops; // by variant, hottest first
	double *no_line_s; // by variant, the time that those lines lack; NULL if there is none
	bool sources_differ;
};

/** What all annotations of a report are made from. */
struct annotator {
	const struct report *report;
	struct hotspots lines;
	struct hot_code *codes; // by run
	struct map *sources;    // by variant: from a file's name and a line to its first run's row
	struct interner files;
	index_list *lines_by_row;
};

/** Fill @annotator. Call annotator_fini() whatever the result. */
struct error *annotator_init(struct annotator *annotator, const struct report *report);
void annotator_fini(struct annotator *annotator);

/** Fill @annotation for @row. It is valid as long as @annotator is. */
void annotation_init(struct annotation *annotation, const struct annotator *annotator,
		     const struct table_row *row);
void annotation_fini(struct annotation *annotation);
