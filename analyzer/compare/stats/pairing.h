// The runs of two variants that a change is worked out from.
#pragma once

#include "compare/variants/variant.h"

/** Why two variants get no verdict, whatever their runs show. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_FAULTY, // One of them gave a wrong answer, or failed in some run.
	OBSTACLE_SHARED_FILE,
	OBSTACLE_NO_COMMON_ROUND, // They are of one sweep, yet share no round.
	OBSTACLE_FIXED_STRETCH,   // In a fixed stretch a faster build does more, and takes as long.
	OBSTACLE_OTHER_START,     // They differ in what --from leaves out.
	OBSTACLE_MIXED_TURNS,     // Some of their runs took turns, and some did not.
	OBSTACLE_BLOCKED_IN_TURNS, // Time that was lost to stops could be their difference.
};

struct pairing {
	uint32_t base_variant;
	index_list base; // Paired runs have the same places in this list and in `own`.
	index_list own;
	bool paired;
	index_list others; // for each of some other variants, its runs in the order of `own`
	enum obstacle obstacle;
	double error_share; // the part of the error rate that a sweep allows its present interim
			    // test
};

void pairing_init(struct pairing *pairing, const variant_list *variants, uint32_t base,
		  uint32_t own);
void pairing_fini(struct pairing *pairing);

/** The pairing of @own with @base: one of those @known, which are by variant, or else *@spare. */
const struct pairing *pairing_find(const struct pairing *known, const variant_list *variants,
				   uint32_t base, uint32_t own, struct pairing *spare);

/** Add the runs of variants near @own that ran in every round of the pair. */
void pairing_add_others(struct pairing *pairing, const variant_list *variants, uint32_t own,
			const struct pairing *known);

/** Something that was measured in every run. */
struct quantity {
	const double *values; // by run; NAN where it is missing
	bool more_is_faster;
	double base_resolution;
	double own_resolution;
	double base_mean; // as the user sees it
	double own_mean;
};

/** Holds the values that `samples` points to. Zeroed, it is ready for use, and it can be reused. */
struct sample_store {
	struct samples samples;
	ARRAY(double) base;
	ARRAY(double) own;
	ARRAY(double) others;
};

void sample_store_fini(struct sample_store *store);

/** The values of @quantity in @pairing's runs. */
const struct samples *pairing_samples(const struct pairing *pairing,
				      const struct quantity *quantity, struct sample_store *store);
