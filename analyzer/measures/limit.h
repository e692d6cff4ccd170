// What limits a function or a loop, from its counted work, its time and the machine's roofs.
#pragma once

#include "compare/table.h"

enum limit {
	LIMIT_UNKNOWN,
	LIMIT_MEMORY,
	LIMIT_CACHE,
	LIMIT_COMPUTE,
};

/** The name of each limit, or NULL for LIMIT_UNKNOWN. */
extern const char *const limit_names[];

/** A number is NAN where it is not known. */
struct rates {
	double gflops;
	double gb_per_s;
	double intensity; // operations for each byte
	double roof_pct;  // of the roof that limits it, or else of the nearest that surely applies
	enum limit limit;
};

struct rates rates_of(const struct table *table, uint32_t variant, const struct work *work,
		      double time_s);

/** @variant's own roofs, or NULL if they were not measured. */
const struct profile_roofs *roofs_of(const struct table *table, uint32_t variant);

/** The roofs that are shown. */
enum roof_kind {
	ROOF_SCALAR,
	ROOF_VECTOR,
	ROOF_L1,
	ROOF_L2,
	ROOF_L3,
	ROOF_MEMORY,
	ROOF_KINDS,
};

/** Their keys in JSON. */
extern const char *const roof_keys[ROOF_KINDS];

/** The best such roof of the variants of one host and width, in units of 10^9, or NAN. */
double roof_of_kind(const struct table *table, uint32_t variant, size_t kind);
