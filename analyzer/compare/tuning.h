// The result of `crossprof tune`, beside the table of its confirming runs.
#pragma once

#include "compare/table.h"
#include "stored_sweep/contents.h"

struct tuning {
	const struct stored_tuning *stored; // NULL unless the table is of one whole search
	uint32_t baseline;
	uint32_t finalist;    // the variant that was measured against the baseline, or NONE
	bool has_winner;      // The finalist was shown to be faster.
	struct change change; // from the baseline to the finalist, in what the ranking goes by
};

struct tuning tuning_of(const struct table *table);

/** Whether @tweak gained by itself, and was dropped since the winner does better without it. */
bool tuning_was_outdone(const struct table *table, const struct tuning *tuning,
			const struct stored_tweak *tweak);
