// The runs of two variants that a change is worked out from.
#pragma once

#include "compare/variants/variant.h"

/** Why two variants get no verdict, whatever their runs show. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_WRONG_ANSWER,
	OBSTACLE_SHARED_FILE,
	OBSTACLE_NO_COMMON_ROUND, // They are of one sweep, yet share no round.
	OBSTACLE_FIXED_STRETCH,   // In a fixed stretch a faster build does more, and takes as long.
};

struct pairing {
	index_list base; // Paired runs have the same places in this list and in `own`.
	index_list own;
	bool paired;
	enum obstacle obstacle;
	double error_share; // the part of the error rate that a sweep allows its present interim
			    // test
};

void pairing_init(struct pairing *pairing, const variant_list *variants, uint32_t base,
		  uint32_t own);
void pairing_fini(struct pairing *pairing);

/** Something that was measured in every run. */
struct quantity {
	const double *values;  // by run; NAN where it is missing
	const bool *disturbed; // by run
	double base_resolution;
	double own_resolution;
};

/** A store holds the values that its `samples` point to. It starts zeroed, and can be reused. */
struct sample_store {
	struct samples samples;
	ARRAY(double) base;
	ARRAY(double) own;
	ARRAY(bool) left_out;
};

void sample_store_fini(struct sample_store *store);

/**
 * The values of @quantity in @pairing's runs. A round with a disturbed run is left out of the
 * means, unless too few rounds would remain.
 */
const struct samples *pairing_samples(const struct pairing *pairing,
				      const struct quantity *quantity, struct sample_store *store);
