// An interim test judges a variant after a given number of rounds. Each test spends a share of the
// error rate, and the repeats record that, so that the shares add up to less than the whole however
// often a sweep is resumed or extended.
#pragma once

#include "sweep/plan.h"

struct interim_test {
	uint32_t rounds;
	double share; // The test may use this part of the error rate.
	double spent; // The test and the earlier ones use this part together.
};

/** The one test that a sweep makes if it has just @rounds. */
struct interim_test interim_test_first(uint32_t rounds);

/** The test after @rounds that follows @last, which is zeroed if there was no earlier test. */
struct interim_test interim_test_at(const struct plan *plan, uint32_t rounds,
				    struct interim_test last);
