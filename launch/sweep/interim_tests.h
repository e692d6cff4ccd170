// Running until each variant is decided. An interim test is a number of rounds after which a
// variant is judged. Each interim test spends a share of the error rate, and the repeats record
// that, so that the shares add up to less than the whole however often a sweep is resumed or
// extended.
#pragma once

#include "sweep/backlog.h"

/** The interim test that a sweep takes if it has just @rounds. */
struct interim_test interim_test_first(uint32_t rounds);

/** The interim test at @rounds which follows @last. That is zeroed if there was none. */
struct interim_test interim_test_at(const struct plan *plan, uint32_t rounds,
				    struct interim_test last);

/**
 * Compare the results as `compare` would, and give each undecided variant its next interim test,
 * within `max-repeats`. @backlog has no runs left. *@undecided counts those variants.
 */
struct error *interim_tests_advance(struct sweep_state *state, const struct backlog *backlog,
				    uint32_t *undecided);
