// The counted work of a row or a loop in one variant. One run's counts serve all of its repeats.
#pragma once

#include "profile/profile.h"

/** In a zeroed struct work, nothing is counted. */
struct work {
	bool is_counted;
	const char *reason; // why it is not, or why some count may be too low; or NULL
	double flops;
	double bytes_loaded;
	double bytes_stored;
	double instructions;
	double arithmetic[MIX_SVE + 1];
	double fetched_bytes; // These four are as in struct profile_work.
	double dirtied_bytes;
	double streamed_bytes;
	double arithmetic_ns;
	double calls; // these three are NAN where they are not known
	double iterations;
	double entries;
	double footprint_bytes; // of the part that moves most bytes
	double part_bytes;      // what that part moves
	bool lacks_flops;       // These five are as in struct profile_work.
	bool lacks_bytes;
	bool is_masked;
	bool may_lack_flops;
	bool is_other_work;
};

/** How a counted number stands to the true one. */
enum bound {
	BOUND_NONE, // The number was not counted.
	BOUND_EXACT,
	BOUND_UPPER,
	BOUND_LOWER,
	BOUND_APPROXIMATE, // The number may be too high or too low.
	BOUND_OTHER_RUN,   // The number is of a run that did other work.
};

/** The name of each bound, or NULL for BOUND_NONE. */
extern const char *const bound_names[];

/** The bound of all counts of @work together, and that of its operations alone. */
enum bound work_bound(const struct work *work);
enum bound work_flops_bound(const struct work *work);

/** Add one of a profile's rows. */
void work_add_row(struct work *work, const struct profile_work *db_row);

static inline double work_bytes(const struct work *work)
{
	return work->bytes_loaded + work->bytes_stored;
}
