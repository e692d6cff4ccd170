// The noise of the difference between two variants, estimated with the help of others that ran in
// the same rounds.
//
// Five rounds say little of one pair's noise, but the machine gives all variants much the same. So
// the estimate is the residual variance of a randomised block design, whose blocks are the rounds.
// Variants may yet differ in their noise, and three things allow for that:
//
//  - A third variant that is far noisier than the rest is left out, by an F-test.
//  - The others count only as far as the variances are alike, by the correction of Huynh and Feldt
//    (1976). If they are wholly unlike, what remains is Student's paired t-test.
//  - The estimate is never below the pair's own.
#pragma once

#include "base/memory.h"

// Further variants would add too few degrees of freedom to matter.
#define MAX_POOLED_VARIANTS 8

/** The variance of one round's difference. */
struct variance {
	double value;
	double degrees_of_freedom;
};

/** Each of the @count @variants has a value for each of two or more @rounds. The pair is first. */
struct variance pooled_variance(const double *const *variants, uint32_t count, uint32_t rounds);
