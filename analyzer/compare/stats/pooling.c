#include "compare/stats/pooling.h"

#include "compare/stats/distributions.h"

#include <math.h>

// One of several equally noisy variants is left out of the pool with this probability.
#define NOISIER_ALPHA 0.05

/** The covariances over the rounds of some variants. */
struct covariances {
	uint32_t count;
	double of[MAX_POOLED_VARIANTS][MAX_POOLED_VARIANTS];
};

static struct covariances covariances_of(const double *const *variants, uint32_t count,
					 uint32_t rounds)
{
	double means[MAX_POOLED_VARIANTS] = {0};
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t round = 0; round < rounds; round++)
			means[i] += variants[i][round] / rounds;
	struct covariances matrix = {.count = count};
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t j = 0; j < count; j++)
			for (uint32_t round = 0; round < rounds; round++)
				matrix.of[i][j] += (variants[i][round] - means[i]) *
						   (variants[j][round] - means[j]) / (rounds - 1);
	return matrix;
}

/** What is left once each round's mean is taken out. Differences between variants keep theirs. */
static struct covariances residuals_of(struct covariances matrix)
{
	double means[MAX_POOLED_VARIANTS] = {0}, whole = 0;
	for (uint32_t i = 0; i < matrix.count; i++) {
		for (uint32_t j = 0; j < matrix.count; j++)
			means[i] += matrix.of[i][j] / matrix.count;
		whole += means[i] / matrix.count;
	}
	for (uint32_t i = 0; i < matrix.count; i++)
		for (uint32_t j = 0; j < matrix.count; j++)
			matrix.of[i][j] += whole - means[i] - means[j];
	return matrix;
}

static double trace_of(const struct covariances *matrix)
{
	double trace = 0;
	for (uint32_t i = 0; i < matrix->count; i++)
		trace += matrix->of[i][i];
	return trace;
}

/** The third variant whose @residuals are clearly larger than the others', or NONE. */
static uint32_t find_noisier(const struct covariances *residuals, uint32_t rounds)
{
	uint32_t count = residuals->count, worst = 2;
	if (count < 3)
		return NONE;
	for (uint32_t i = 3; i < count; i++)
		worst = residuals->of[i][i] > residuals->of[worst][worst] ? i : worst;
	double own = residuals->of[worst][worst] * count / (count - 1);
	double others = (trace_of(residuals) - own) / (count - 2);
	return !(others > 0) ||
			       fisher_upper_tail(own / others, rounds - 1,
						 (count - 2) * (rounds - 1)) < NOISIER_ALPHA / count
		       ? worst
		       : NONE;
}

/** How many independent differences the @residuals are worth in each round: 1 to count - 1. */
static double huynh_feldt_rank(const struct covariances *residuals, uint32_t rounds)
{
	double squares = 0, most = residuals->count - 1;
	for (uint32_t i = 0; i < residuals->count; i++)
		for (uint32_t j = 0; j < residuals->count; j++)
			squares += residuals->of[i][j] * residuals->of[i][j];
	double seen = pow(trace_of(residuals), 2) / squares;
	// Two rounds cannot show whether the variances are alike.
	if (rounds < 3 || !(seen > 0))
		return 1;
	return fmax(fmin((rounds * seen - 2) / fmax(rounds - 1 - seen, 1e-9), most), 1);
}

struct variance pooled_variance(const double *const *variants, uint32_t count, uint32_t rounds)
{
	const double *kept[MAX_POOLED_VARIANTS];
	memcpy(kept, variants, count * sizeof *kept);
	struct covariances residuals = residuals_of(covariances_of(kept, count, rounds));
	for (uint32_t noisier; (noisier = find_noisier(&residuals, rounds)) != NONE;) {
		kept[noisier] = kept[--count];
		residuals = residuals_of(covariances_of(kept, count, rounds));
	}
	double own = fmax(residuals.of[0][0] + residuals.of[1][1] - 2 * residuals.of[0][1], 0);
	if (count == 2)
		return (struct variance){own, rounds - 1};
	double others = (2 * trace_of(&residuals) - own) / (count - 2);
	double rank = huynh_feldt_rank(&residuals, rounds);
	return (struct variance){fmax((own + (rank - 1) * others) / rank, own),
				 rank * (rounds - 1)};
}
