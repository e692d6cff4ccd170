// What the runs so far say of any candidate, whether it has run or not.
//
// A search has about two runs for each tweak, which is too few to judge candidates one by one. But
// candidates share tweaks, so all the readings are fitted together, by Bayesian linear regression.
// A reading is the sum of effects of its round, its start, each of its tweaks, each pair of those,
// and the candidate itself, plus noise. Most effects are small and a few are huge, so each has a
// Student prior, whose scale is fitted by expectation-maximisation (Tipping, 2001).
//
// The model only steers the search. No figure that it gives is reported as a gain.
#pragma once

#include "base/map.h"
#include "tune/candidates.h"

struct model {
	const struct field *field;
	ARRAY(struct effect) effects;
	struct map effect_by_key;
	uint32_t count;  // of the readings that it rests on
	double *costs;   // by reading
	double *inverse; // of the readings' covariance
	double *weights; // `inverse` times `costs`
	double noise;    // the standard deviation of a reading
};

struct estimate {
	double mean;
	double deviation;
};

/** Fit the zeroed or used @model to the readings of @field's right candidates. */
void model_fit(struct model *model, const struct field *field);
void model_fini(struct model *model);

/** The cost of @own less that of @other. */
struct estimate model_difference(struct model *model, const struct candidate *own,
				 const struct candidate *other);

/** The mean cost of @candidate. Only the difference between two has a meaning. */
double model_cost(struct model *model, const struct candidate *candidate);
