// Every table that is shown has one shape, so that each format is written once: named rows, and
// for each variant a cell of the same columns.
#pragma once

#include "measures/measures.h"

enum view_unit {
	UNIT_SECONDS,
	UNIT_PERCENT,
	UNIT_RATIO,
	UNIT_SHARE, // from 0 to 1; people are shown a percentage
	UNIT_COUNT,
	UNIT_EVENTS, // a count that may be huge, which a terminal shows as 1.23G
	UNIT_TEXT,
	UNIT_CHANGE,  // against the baseline
	UNIT_SYMBOLS, // those whose time is in the cell
	UNIT_REMARKS, // the compiler's, on a loop
	UNIT_SERIES,  // seconds in each step of a timeline
	UNIT_PARTS,   // seconds by name
	UNIT_SIZES,   // calls by their bytes, in powers of two
	UNIT_GROUP,   // no value, but an object in JSON for the UNIT_EVENTS columns after it
};

/** The key of the function table's column that MAQAO's layout lacks. */
#define VECTOR_KEY "vector_pct"

struct view_column {
	const char *key;   // in JSON and CSV
	const char *title; // NULL where it is for programs only
	enum view_unit unit;
};

struct time_series {
	double step_s;
	double from_s; // the values before this are 0
	double end_s;
	uint32_t count;
	double values_s[];
};

struct view_value {
	double number; // NAN for NA
	enum bound bound;
	union { // NULL for NA
		const char *text;
		const struct change *change;
		const symbol_list *symbols;
		const remark_row_list *remarks;
		struct time_series *series;
		const part_list *parts;
		const double *sizes; // by size class; see profile/messages.h
	};
};

struct view_row {
	const char *name;
	const char *key;     // in a view of facts, where rows are what columns are elsewhere
	enum view_unit unit; // of the row's value, in a view of facts
	const char *detail;  // shown beside the name, under view.detail_key; or NULL
	const char *file;    // or NULL
	uint32_t line;
	uint32_t depth;    // in a tree, whose rows follow their parent
	bool marked;       // the variants differ here
	bool for_people;   // programs find it elsewhere
	bool for_programs; // people are shown what matters of it in another row
	double weight;     // for choosing rows: its largest coverage, or INFINITY for one that is
			   // always shown
	double order;      // for sorting, largest first
	struct view_value **cells;        // by variant, NULL where absent; then by column
	const char *label;                // for people, where that says more than the name; or NULL
	const struct table_row *function; // in the function table, what the row shows
};

struct view {
	const char *key;   // in JSON
	const char *title; // NULL for the function table, which follows the ranking without one
	const char *row_title;
	const char *detail_key;
	const struct view_column *columns; // a view of facts has only one
	uint32_t column_count;
	uint32_t variants;
	bool of_facts; // in JSON it is an object for each variant
	bool is_tree;
	ARRAY(struct view_row) rows;
	uint32_t hidden;   // rows that were not chosen
	string_list notes; // where its numbers come from, and what is missing
	struct interner strings;

	// The rest is optional.
	const char *detail_title;
	const char *legend;       // explains the short titles of a terminal
	const char **long_titles; // by column, for formats that have room; freed with the view
	uint32_t fixed_columns;   // those that every report has; CSV puts any others last
	uint32_t unused_columns;  // the last few, if they are NA throughout and CSV leaves them out
	double *hidden_pct;       // by variant: the sum of column 0 over the hidden rows
	struct view_column *own_columns; // freed with the view
	uint32_t series_column;          // that of UNIT_SERIES; 0 for none
	ARRAY(void *) owned;
};

typedef ARRAY(struct view) view_list;

/** Append a view that has no rows. It is valid until the next is added. */
struct view *view_add(view_list *views, struct view view, uint32_t variants);
struct view *view_add_facts(view_list *views, const char *key, const char *title,
			    uint32_t variants);
void view_fini(struct view *view);

/** Zeroed memory that is freed with @view. */
void *view_own(struct view *view, size_t size);

/** Drop the rows that no variant has. They do not count as hidden. */
void view_drop_empty_rows(struct view *view);

/** Make every value NA, and replace the notes by @note. */
void view_blank(struct view *view, const char *note);

/** Append @row, with copies of its strings, and return its index. */
uint32_t view_add_row(struct view *view, struct view_row row);

/** @variant's cell in a row, which is made, all NA, if it was absent. */
struct view_value *view_cell(struct view *view, uint32_t row, uint32_t variant);

/** In a view of facts: @variant's value in the row with @key, which is added if need be. */
struct view_value *view_fact(struct view *view, uint32_t variant, const char *key, const char *name,
			     enum view_unit unit);

static inline enum view_unit view_unit(const struct view *view, const struct view_row *row,
				       uint32_t column)
{
	return view->of_facts ? row->unit : view->columns[column].unit;
}

static inline const char *view_label(const struct view_row *row)
{
	return row->label ? row->label : row->name;
}

/** The value in @column, which is NA where the variant has no cell. */
struct view_value view_value(const struct view_row *row, uint32_t variant, uint32_t column);

void view_note(struct view *view, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Add a note for each variant that has no call paths. */
void view_note_missing_paths(struct view *view, const variant_list *variants);

/** Add a note for each variant that has no counts of MPI's calls, or only those of some ranks. */
void view_note_messages(struct view *view, const struct measures *measures);

/**
 * Give each row the weight and order of its coverage, which is in @column, and sort by
 * that order, then by name. Not for a tree.
 */
void view_sort_by_coverage(struct view *view, uint32_t column);

struct selection {
	uint32_t top; // 0 for no limit
	double min_coverage_pct;
	const char *filter; // an extended regular expression for names and details, or NULL
	bool for_programs;
	bool is_strict; // `top` counts all the rows of a tree, which so keeps its trunk and not its
			// hot leaves
};

/** Drop the rows that @selection hides. In a tree, those that lead to a shown row stay. */
void view_select(struct view *view, const struct selection *selection);
