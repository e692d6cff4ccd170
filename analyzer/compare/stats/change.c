#include "compare/stats/change.h"

#include "compare/stats/distributions.h"

#include <math.h>

#define INTERVAL_ALPHA 0.05
// Two spreads count as different when their ratio is this unlikely, in the one direction.
#define SPREADS_ALPHA 0.01

const char *const verdict_names[] = {"untested", "inconclusive", "faster", "slower"};

static double mean_of(struct series series)
{
	double sum = 0;
	for (uint32_t i = 0; i < series.count; i++)
		sum += series.values[i];
	return sum / series.count;
}

static double least_of(struct series series)
{
	double least = INFINITY;
	for (uint32_t i = 0; i < series.count; i++)
		least = fmin(least, series.values[i]);
	return least;
}

/** Values that happen to be equal show no more than that the noise is below their resolution. */
static double least_variance(struct series series, bool of_logarithms)
{
	return pow(series.resolution / 2 / (of_logarithms ? mean_of(series) : 1), 2);
}

static double variance_of(struct series series, bool of_logarithms)
{
	double mean = 0, squares = 0;
	for (uint32_t i = 0; i < series.count; i++) {
		double value = of_logarithms ? log(series.values[i]) : series.values[i];
		double step = value - mean;
		mean += step / (i + 1);
		squares += step * (value - mean);
	}
	return squares / (series.count - 1);
}

/** A difference, of logarithms or of plain values, with its standard error. */
struct estimate {
	double centre;
	double error;
	double degrees_of_freedom;
	double tail_degrees_of_freedom; // for the far tail, where verdicts are decided
};

/** Whether two sets, with the variances @a and @b, may be taken to have one. */
static bool can_pool(double a, double a_count, double b, double b_count)
{
	double alpha = a > b ? fisher_upper_tail(a / b, a_count - 1, b_count - 1)
			     : fisher_upper_tail(b / a, b_count - 1, a_count - 1);
	return fabs(a_count - b_count) <= 1 && alpha > SPREADS_ALPHA;
}

static struct estimate estimate_unpaired(const struct samples *samples, bool logarithms)
{
	double from = mean_of(samples->base), to = mean_of(samples->own);
	double centre = logarithms ? log(to / from) : to - from;
	double a = fmax(variance_of(samples->base, logarithms),
			least_variance(samples->base, logarithms));
	double b = fmax(variance_of(samples->own, logarithms),
			least_variance(samples->own, logarithms));
	double a_count = samples->base.count, b_count = samples->own.count;
	if (can_pool(a, a_count, b, b_count)) {
		double degrees_of_freedom = a_count + b_count - 2;
		double pooled = (a * (a_count - 1) + b * (b_count - 1)) / degrees_of_freedom;
		return (struct estimate){
			.centre = centre,
			.error = sqrt(pooled / a_count + pooled / b_count),
			.degrees_of_freedom = degrees_of_freedom,
			.tail_degrees_of_freedom = degrees_of_freedom,
		};
	}
	// Welch's degrees of freedom are too many in the far tail. Hsu's never are.
	a /= a_count;
	b /= b_count;
	return (struct estimate){
		.centre = centre,
		.error = sqrt(a + b),
		.degrees_of_freedom =
			(a + b) * (a + b) / (a * a / (a_count - 1) + b * b / (b_count - 1)),
		.tail_degrees_of_freedom = fmin(a_count, b_count) - 1,
	};
}

static struct estimate estimate_paired(const struct samples *samples, bool logarithms)
{
	uint32_t rounds = samples->base.count, count = 0;
	AUTO_FREE double *values =
		xcalloc((size_t)(2 + samples->other_count) * rounds, sizeof *values);
	const double *variants[MAX_POOLED_VARIANTS];
	for (uint32_t i = 0; i < 2 + samples->other_count; i++) {
		const double *plain = i == 0   ? samples->base.values
				      : i == 1 ? samples->own.values
					       : samples->others[i - 2];
		// Only in logarithms is one variant's noise like another's.
		if (i >= 2 && !(logarithms && least_of((struct series){plain, rounds, 0}) > 0))
			continue;
		double *own = values + (size_t)count * rounds;
		for (uint32_t round = 0; round < rounds; round++)
			own[round] = logarithms ? log(plain[round]) : plain[round];
		variants[count++] = own;
	}
	struct variance variance = pooled_variance(variants, count, rounds);
	double least = least_variance(samples->base, logarithms) +
		       least_variance(samples->own, logarithms);
	return (struct estimate){.centre = mean_of((struct series){variants[1], rounds, 0}) -
					   mean_of((struct series){variants[0], rounds, 0}),
				 .error = sqrt(fmax(variance.value, least) / rounds),
				 .degrees_of_freedom = variance.degrees_of_freedom,
				 .tail_degrees_of_freedom = variance.degrees_of_freedom};
}

struct interval {
	double low;
	double high;
};

/** The interval is widened to hold @shown, the difference between the means. */
static struct interval interval_of(struct estimate estimate, double alpha,
				   double degrees_of_freedom, double shown)
{
	double margin = estimate.error * student_critical(alpha, degrees_of_freedom);
	return (struct interval){fmin(estimate.centre - margin, shown),
				 fmax(estimate.centre + margin, shown)};
}

/** A @difference as a percentage of @from. What cannot be negative cannot fall by over 100%. */
static double pct_of(double difference, double from, double least_value)
{
	if (least_value > 0)
		return fmin(100 * expm1(difference), 1e300);
	return from ? fmax(100 * difference / fabs(from), least_value == 0 ? -100 : -INFINITY)
		    : NAN;
}

struct change change_between(const struct samples *samples, struct criteria criteria)
{
	double from = samples->base_mean, to = samples->own_mean;
	if (isnan(from) || isnan(to))
		return (struct change){0};
	struct change change = {
		.exists = true,
		.paired = samples->paired,
		.delta = to - from,
		.pct = from ? 100 * (to - from) / fabs(from) : NAN,
		.low_pct = NAN,
		.high_pct = NAN,
	};
	change_withhold_verdict(&change);
	if (samples->base.count < 2 || samples->own.count < 2)
		return change;

	double least = fmin(fmin(least_of(samples->base), least_of(samples->own)), fmin(from, to));
	bool logarithms = least > 0;
	struct estimate estimate = samples->paired ? estimate_paired(samples, logarithms)
						   : estimate_unpaired(samples, logarithms);
	change.verdict = criteria.alpha > 0 ? VERDICT_INCONCLUSIVE : VERDICT_UNTESTED;
	// Values that never vary show nothing of their noise.
	if (!(estimate.error > 0 && isfinite(estimate.error)))
		return change;

	double shown = logarithms ? log(to / from) : to - from;
	struct interval own =
		interval_of(estimate, INTERVAL_ALPHA, estimate.degrees_of_freedom, shown);
	change.low_pct = pct_of(own.low, from, least);
	change.high_pct = pct_of(own.high, from, least);
	if (change.verdict == VERDICT_UNTESTED)
		return change;

	change.degrees_of_freedom = estimate.tail_degrees_of_freedom;
	struct interval joint =
		interval_of(estimate, criteria.alpha, change.degrees_of_freedom, shown);
	change.joint_low_pct = pct_of(joint.low, from, least);
	change.joint_high_pct = pct_of(joint.high, from, least);
	change.same = change.joint_low_pct >= -criteria.precision_pct &&
		      change.joint_high_pct <= criteria.precision_pct;
	if (joint.low > 0 || joint.high < 0)
		change.verdict = (joint.low > 0) == criteria.more_is_faster ? VERDICT_FASTER
									    : VERDICT_SLOWER;
	return change;
}

void change_withhold_verdict(struct change *change)
{
	change->verdict = VERDICT_UNTESTED;
	change->same = false;
	change->joint_low_pct = change->joint_high_pct = NAN;
}

uint32_t change_rounds_needed(const struct change *change, uint32_t rounds,
			      struct criteria criteria)
{
	// The interval's middle is what the test goes by. A few slow runs may take the mean far
	// from it.
	double low = log1p(change->joint_low_pct / 100), high = log1p(change->joint_high_pct / 100);
	double size = fabs(low + high) / 2, margin = (high - low) / 2;
	if (!change_is_undecided(change) || !isfinite(margin) || rounds < 2)
		return 0;
	double noise = margin * sqrt(rounds) /
		       student_critical(criteria.alpha, change->degrees_of_freedom);
	double degrees_per_round = change->degrees_of_freedom / (rounds - 1);
	double wanted = fmax(size, log1p(criteria.precision_pct / 100) - size);
	// A later interim test has a smaller part of the error rate.
	double alpha = criteria.alpha / 4;
	uint32_t more = 1;
	while (more < MOST_ROUNDS_FORESEEN &&
	       noise * student_critical(alpha, degrees_per_round * (rounds + more - 1)) /
			       sqrt(rounds + more) >
		       wanted)
		more += more < 10 ? 1 : more < 50 ? 5 : more < 200 ? 25 : 100;
	return more;
}
