// Reading a profile's timeline. Each needs a profile that has one: its step_ns is not 0.
#pragma once

#include "base/error.h"
#include "profile/rows.h"
#include "profile/steps.h"

static inline uint32_t timeline_steps(const struct profile_summary *summary)
{
	return summary->step_ns ? (uint32_t)((summary->timeline_ns + summary->step_ns - 1) /
					     summary->step_ns)
				: 0;
}

/** @shares has the part of the frame's time, over the whole run, that lies in each step. */
typedef void frame_steps_visitor(uint32_t frame, const double *shares, void *argument);

/** Visit each frame that has time. One whose time has no dates is spread like that of the rest. */
struct error *timeline_each_frame(const char *path, const struct profile *profile,
				  frame_steps_visitor *visit, void *argument);

typedef void rank_steps_visitor(const struct rank_steps_row *db_row, const double *shares,
				void *argument);

/** Visit the categories of one bin of ranks after another. */
struct error *timeline_each_rank(const char *path, const struct profile *profile,
				 rank_steps_visitor *visit, void *argument);
