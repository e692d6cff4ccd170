// What a survey shows to be missing from a run, said as warnings.
#pragma once

#include "finish/rank_set.h"
#include "finish/survey.h"

struct audit {
	uint64_t ranks;
	bool complete;
	bool settled; // nothing more can be written to the run
};

struct audit audit_run(const struct survey *survey, const struct manifest *manifest,
		       string_list *warnings);
