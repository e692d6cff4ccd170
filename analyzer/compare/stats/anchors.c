#include "compare/stats/anchors.h"

#include <math.h>

// One other function cannot show which of the two has changed.
#define LEAST_ANCHORS 2
// Two functions have moved together unless a test at this level tells them apart.
#define TOGETHER_ALPHA 0.05

static bool is_positive(const struct samples *samples)
{
	for (uint32_t i = 0; i < samples->base.count; i++)
		if (!(samples->base.values[i] > 0 && samples->own.values[i] > 0))
			return false;
	return true;
}

/** The change in @function's time as a multiple of @unit's, run by run. */
static struct change change_in_ratio(const struct samples *function, const struct samples *unit,
				     struct criteria criteria)
{
	uint32_t count = function->base.count;
	AUTO_FREE double *ratios = xcalloc(2 * (size_t)count, sizeof *ratios);
	for (uint32_t i = 0; i < count; i++) {
		ratios[i] = function->base.values[i] / unit->base.values[i];
		ratios[count + i] = function->own.values[i] / unit->own.values[i];
	}
	struct samples samples = {
		.base = {.values = ratios,
			 .count = count,
			 .resolution = function->base.resolution / samples_base_mean(unit)},
		.own = {.values = ratios + count,
			.count = count,
			.resolution = function->own.resolution / samples_own_mean(unit)},
		.paired = true,
		.left_out = function->left_out,
	};
	return change_between(&samples, criteria);
}

static double growth_of(const struct samples *samples)
{
	return samples_own_mean(samples) / samples_base_mean(samples);
}

/** The growth between the two sides' quickest runs, which noise has touched least. */
static double quickest_growth_of(const struct samples *samples)
{
	double base = INFINITY, own = INFINITY;
	for (uint32_t i = 0; i < samples->base.count; i++) {
		base = fmin(base, samples->base.values[i]);
		own = fmin(own, samples->own.values[i]);
	}
	return own / base;
}

static int compare_growths(const void *a, const void *b)
{
	return ORDER(growth_of(*(const struct samples *const *)a),
		     growth_of(*(const struct samples *const *)b));
}

/** Add up the anchors' times in @sums, the baseline's first. False if there are none. */
static bool sum_anchors(const struct samples *functions, uint32_t count, uint32_t target,
			double precision_pct, double *sums)
{
	AUTO_ARRAY ARRAY(const struct samples *) others = {0};
	double whole = 0;
	for (uint32_t i = 0; i < count; i++) {
		if (i == target)
			continue;
		whole += samples_base_mean(&functions[i]);
		if (is_positive(&functions[i]))
			ARRAY_PUSH(&others, &functions[i]);
	}
	if (others.count < LEAST_ANCHORS)
		return false;
	ARRAY_SORT(&others, compare_growths);
	const struct samples *const *middle = others.items;
	for (double below = samples_base_mean(*middle);
	     below < whole / 2 && middle < others.items + others.count - 1;)
		below += samples_base_mean(*++middle);

	uint32_t anchors = 0, rounds = functions->base.count;
	double anchored = 0;
	ARRAY_EACH(other, &others) {
		struct change apart = change_in_ratio(*other, *middle,
						      (struct criteria){.alpha = TOGETHER_ALPHA});
		if (change_is_clear(&apart) && fabs(apart.pct) > precision_pct)
			continue;
		anchors++;
		anchored += samples_base_mean(*other);
		for (uint32_t i = 0; i < rounds; i++) {
			sums[i] += (*other)->base.values[i];
			sums[rounds + i] += (*other)->own.values[i];
		}
	}
	return anchors >= LEAST_ANCHORS && anchored > whole / 2;
}

void anchors_judge(struct change *change, const struct samples *functions, uint32_t count,
		   uint32_t target, struct criteria criteria)
{
	const struct samples *function = &functions[target];
	uint32_t rounds = function->base.count;
	AUTO_FREE double *sums = xcalloc(2 * (size_t)rounds, sizeof *sums);
	if (!function->paired || !is_positive(function) ||
	    !sum_anchors(functions, count, target, criteria.precision_pct, sums))
		return;
	struct samples anchors = {
		.base = {.values = sums, .count = rounds, .resolution = function->base.resolution},
		.own = {.values = sums + rounds,
			.count = rounds,
			.resolution = function->own.resolution},
		.paired = true,
		.left_out = function->left_out,
	};
	struct change common = change_between(&anchors, (struct criteria){.alpha = TOGETHER_ALPHA});
	struct change relative = change_in_ratio(function, &anchors, criteria);
	if (change_is_clear(&common) || !change_is_clear(&relative))
		return;

	// It may yet be that the anchors changed and the function did not. So the function itself
	// must have moved that way, and its quickest run by twice as much as the anchors' did.
	double sign = relative.pct > 0 ? 1 : -1;
	if (sign * change->pct <= 0 ||
	    sign * log(quickest_growth_of(function)) <= 2 * fabs(log(quickest_growth_of(&anchors))))
		return;
	change->verdict = relative.verdict;
	change->joint_low_pct = fmin(relative.joint_low_pct, change->pct);
	change->joint_high_pct = fmax(relative.joint_high_pct, change->pct);
}
