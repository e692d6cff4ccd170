// Warnings about what a run lacks: missing ranks, processes cut short and damaged raw files.
#pragma once

#include "finish/processes.h"
#include "finish/rank_set.h"

#define WARNING_LEFT_RUNNING "left_running"

struct completeness {
	uint64_t ranks;
	bool complete;
	bool settled; // nothing more can be written to the run
};

struct completeness completeness_check(const char *run, const struct processes *processes,
				       const struct manifest *manifest, warning_list *warnings);
