// The sampling error of a time that was added up from samples.
//
// Its variance is the sum of its samples' squared weights. Where the rates fell, those weights
// differ, and a profile does not say which of them a row has. So the variance is taken at its most:
// as if all the row's samples had the longest period, but never above that of the whole run.
#pragma once

#include "profile/profile.h"

/** What a flat sample of @profile stands for. It is zeros if there are none. */
struct sample_period profile_flat_period(const struct profile *profile);

/** What a path stands for. A run without paths is given the default period. */
struct sample_period profile_path_period(const struct profile_summary *summary);

/** The variance of @part_s out of a thread's or a run's @whole_s, as of a Poisson count. */
double sampling_variance(struct sample_period period, double part_s, double whole_s);

/** The same as of a binomial count, for where @whole_s is known without error. */
double sampling_variance_of_share(struct sample_period period, double part_s, double whole_s);
