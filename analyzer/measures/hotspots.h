// The lines, the loops, or the functions' code of every run, matched across variants.
//
// Two are one hotspot if they have the same row of the function table, file name and line, and
// their texts are not known to differ. A loop without a line is matched only within one build.
#pragma once

#include "compare/table.h"
#include "profile/rows.h"

/** A call in hot code, in one variant. */
struct hot_call {
	const struct table_row *row; // of the caller, or NULL
	uint32_t variant;
	uint32_t hotspot; // the loop that it lies in, or NONE
	bool in_loop;     // of any depth
	const char *file;
	uint32_t line;
	const char *callee;
	const struct table_row *callee_row; // or NULL
	double time_s;                      // below it, by the paths
	const char *producer;
	bool is_fortran;
	bool is_small;        // the callee is a short function of the same program
	bool is_elsewhere;    // in another file
	bool is_interposable; // the callee is of the same library, yet is called through the PLT
	bool has_simple_power;
	bool is_unseen; // the compiler says that it lacked the callee's body
};

typedef ARRAY(struct remark_row) remark_row_list;

/** One hotspot in one variant. The numbers are means over its runs. */
struct hotspot_cell {
	double time_s;
	double cpu_s;
	double coverage_pct;
	struct mix mix;
	struct work work;     // of a loop
	const char *text;     // or NULL
	const char *build_id; // of its module; NULL if the variant has no time here
	const char *producer; // or NULL
	bool is_fortran;
	struct code_traits traits;
	uint64_t address; // of the loop's copy that has most time, and that gave its fingerprint
	uint64_t copy_ns; // the time of that copy
	remark_row_list remarks; // of a loop
	index_list calls;        // of a loop, as indices of hotspots.calls
};

struct hotspot {
	const char *name;
	const char *function;
	const struct table_row *row; // or NULL
	const char *file;            // or NULL
	uint32_t line;
	const char *text;
	uint32_t namesake;          // the next at its position, with another text; or NONE
	struct hotspot_cell *cells; // by variant
};

/** A zeroed struct hotspots is empty. */
struct hotspots {
	uint32_t variants;
	ARRAY(struct hotspot) all;
	ARRAY(struct hot_call) calls; // with the loops
	struct map by_key;
	struct map by_address;
	struct interner strings;
};

struct error *hotspots_load(struct hotspots *hotspots, const struct table *table,
			    enum hotspot_kind kind);
void hotspots_fini(struct hotspots *hotspots);

/** The loop that has @address in the module of @frame in @run, or NONE. */
uint32_t hotspots_find_loop(const struct hotspots *hotspots, const struct table *table,
			    uint32_t run, uint32_t frame, uint64_t address);

/** Among the hotspots of HOTSPOT_CODE, that of @row; or NULL. */
const struct hotspot *hotspots_find_code(const struct hotspots *hotspots,
					 const struct table_row *row);

/** @part as a percentage of the arithmetic. NAN if there is none. */
double mix_pct(const struct mix *mix, enum mix_part part);

/** Scalar if most of the arithmetic is, else the commonest vector. MIX_ALL if there is none. */
enum mix_part mix_vector_width(const struct mix *mix);

/** The name of a vector width, or NULL for MIX_ALL. */
const char *mix_vector_width_name(enum mix_part vector_width);
