// The columns and notes that the views of lines and of loops share.
#pragma once

#include "views/view.h"

enum {
	HOTSPOT_COVERAGE,
	HOTSPOT_TIME,
	HOTSPOT_VECTOR,
	HOTSPOT_VECTOR_WIDTH,
	HOTSPOT_USES,
	HOTSPOT_FMA,
	HOTSPOT_DIVIDE,
	HOTSPOT_GATHER,
	HOTSPOT_COLUMNS,
};

// People get the three shares as a few words, which leaves room for another variant or the text.
// clang-format off
#define HOTSPOT_COLUMN_LIST \
	{"coverage_pct", "Cover%", UNIT_PERCENT}, {"time_s", "Time", UNIT_SECONDS}, \
	{"vector_pct", "Vec%", UNIT_PERCENT}, {"width", "Width", UNIT_TEXT}, \
	{"uses", "Uses", UNIT_TEXT}, {"fma_pct", NULL, UNIT_PERCENT}, \
	{"divide_pct", NULL, UNIT_PERCENT}, {"gather_pct", NULL, UNIT_PERCENT}
// clang-format on

/** Add a row, with those columns filled for each variant that has time there. Returns its index. */
uint32_t hotspot_add_row(struct view *view, const struct hotspot *hotspot);

/** Say where the numbers come from, how much time the rows hold, and what the variants lack. */
void hotspot_note_origin(struct view *view, const variant_list *variants,
			 const struct hotspots *hotspots, enum hotspot_kind kind);

/** Name the variants whose hot code could not be disassembled, and the @consequence. */
void hotspot_note_failures(struct view *view, const variant_list *variants,
			   const char *consequence);
