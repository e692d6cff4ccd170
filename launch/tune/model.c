#include "tune/model.h"

#include "base/digest.h"

#include <math.h>

// These are the sizes of effect to expect, as fractions of the time.
#define ROUND_SPREAD 0.08 // A shared machine changes its speed by that much within seconds.
#define START_SPREAD 0.08
#define OWN_SPREAD 0.004 // Moving code about changes the time by that much.
#define PAIR_SPREAD 0.002
#define COMPILER_PAIR_SPREAD 0.015 // A flag means different things to two compilers.

// Two tweaks that both gain much may cure the same thing. Their pair may undo this much of one.
#define OVERLAP 0.5

// A tweak that gains much leaves another program, for which the other tweaks may do more or less.
#define LEVERAGE 0.02

#define PRIOR_DEGREES_OF_FREEDOM 3.0
#define LEAST_NOISE 0.003

// The noise is left alone in the first passes, or it would swallow the large effects.
#define PASSES 14
#define PASSES_AT_FIRST_NOISE 7

enum effect_kind {
	EFFECT_LEVEL,
	EFFECT_ROUND,
	EFFECT_START,
	EFFECT_TWEAK,
	EFFECT_PAIR,
	EFFECT_OWN,
};

struct effect {
	double spread;
	double variance; // of its prior, as fitted
	double mean;
	uint32_t parts[2]; // A pair is of these effects. They are NONE for any other kind.
	index_list readings;
};

void model_fini(struct model *model)
{
	ARRAY_EACH(effect, &model->effects)
		free(effect->readings.items);
	free(model->effects.items);
	map_fini(&model->effect_by_key);
	free(model->costs);
	free(model->inverse);
	free(model->weights);
	*model = (struct model){0};
}

static double prior_variance(const struct model *model, const struct effect *effect)
{
	double spread = effect->spread;
	if (effect->parts[0] != NONE) {
		double first = fabs(model->effects.items[effect->parts[0]].mean),
		       second = fabs(model->effects.items[effect->parts[1]].mean);
		spread += OVERLAP * fmin(first, second) + LEVERAGE * fmax(first, second);
	}
	return spread * spread;
}

/** The effect of @kind that @first and @second name. It is added if it is new. */
static uint32_t find_effect(struct model *model, enum effect_kind kind, uint64_t first,
			    uint64_t second, double spread)
{
	uint32_t *index =
		map_at(&model->effect_by_key,
		       digest_number(digest_number(digest_number(0, kind), first), second));
	if (*index == NONE) {
		struct effect effect = {.spread = spread,
					.parts = {kind == EFFECT_PAIR ? (uint32_t)first : NONE,
						  kind == EFFECT_PAIR ? (uint32_t)second : NONE}};
		effect.variance = prior_variance(model, &effect);
		*index = ARRAY_PUSH(&model->effects, effect);
	}
	return *index;
}

static void list_effects(struct model *model, const struct candidate *candidate,
			 index_list *effects)
{
	uint32_t count = 0;
	struct {
		uint32_t effect;
		enum tweak_kind kind;
	} parts[MAX_TWEAKS + 1];
	if (candidate->start != BASELINE) {
		parts[0].effect =
			find_effect(model, EFFECT_START, candidate->start, 0, START_SPREAD);
		parts[count++].kind = TWEAK_COMPILER;
	}
	EACH_TWEAK(tweak, candidate->tweaks)
	{
		const struct tweak_traits *traits = &model->field->tweaks.items[tweak];
		parts[count].effect = find_effect(model, EFFECT_TWEAK, tweak, 0, traits->spread);
		parts[count++].kind = traits->kind;
	}
	for (uint32_t i = 0; i < count; i++) {
		ARRAY_PUSH(effects, parts[i].effect);
		for (uint32_t j = 0; j < i; j++) {
			bool has_compiler =
				parts[i].kind == TWEAK_COMPILER || parts[j].kind == TWEAK_COMPILER;
			bool has_flags =
				parts[i].kind == TWEAK_FLAGS || parts[j].kind == TWEAK_FLAGS;
			ARRAY_PUSH(effects,
				   find_effect(model, EFFECT_PAIR, parts[j].effect, parts[i].effect,
					       has_compiler && has_flags ? COMPILER_PAIR_SPREAD
									 : PAIR_SPREAD));
		}
	}
	ARRAY_PUSH(effects,
		   find_effect(model, EFFECT_OWN, candidate->start, candidate->tweaks, OWN_SPREAD));
}

/** Invert the positive definite @matrix in place, by Gauss-Jordan elimination. */
static void invert(double *matrix, size_t size)
{
	for (size_t pivot = 0; pivot < size; pivot++) {
		double *pivot_row = matrix + pivot * size, scale = 1 / pivot_row[pivot];
		pivot_row[pivot] = 1;
		for (size_t column = 0; column < size; column++)
			pivot_row[column] *= scale;
		for (double *row = matrix; row < matrix + size * size; row += size) {
			if (row == pivot_row)
				continue;
			double factor = row[pivot];
			row[pivot] = 0;
			for (size_t column = 0; column < size; column++)
				row[column] -= factor * pivot_row[column];
		}
	}
}

/** Work out the weights and the means for the present variances. */
static void solve(struct model *model)
{
	size_t count = model->count;
	memset(model->inverse, 0, count * count * sizeof *model->inverse);
	for (size_t i = 0; i < count; i++)
		model->inverse[i * count + i] = model->noise * model->noise;
	ARRAY_EACH(effect, &model->effects)
		ARRAY_EACH(i, &effect->readings)
			ARRAY_EACH(j, &effect->readings)
				model->inverse[*i * count + *j] += effect->variance;
	invert(model->inverse, count);
	for (size_t i = 0; i < count; i++) {
		model->weights[i] = 0;
		for (size_t j = 0; j < count; j++)
			model->weights[i] += model->inverse[i * count + j] * model->costs[j];
	}
	ARRAY_EACH(effect, &model->effects) {
		effect->mean = 0;
		ARRAY_EACH(i, &effect->readings)
			effect->mean += effect->variance * model->weights[*i];
	}
}

static void fit_variances(struct model *model)
{
	ARRAY_EACH(effect, &model->effects) {
		double explained = 0;
		ARRAY_EACH(i, &effect->readings)
			ARRAY_EACH(j, &effect->readings)
				explained += model->inverse[(size_t)*i * model->count + *j];
		double left = fmax(effect->variance * (1 - effect->variance * explained), 0);
		effect->variance = (PRIOR_DEGREES_OF_FREEDOM * prior_variance(model, effect) +
				    effect->mean * effect->mean + left) /
				   (PRIOR_DEGREES_OF_FREEDOM + 1);
	}
}

/** The residuals are divided by their own degrees of freedom, as MacKay (1992) does. */
static void fit_noise(struct model *model)
{
	double variance = model->noise * model->noise,
	       degrees_of_freedom = PRIOR_DEGREES_OF_FREEDOM;
	double squares = degrees_of_freedom * model->field->noise * model->field->noise;
	for (size_t i = 0; i < model->count; i++) {
		squares += pow(variance * model->weights[i], 2);
		degrees_of_freedom += variance * model->inverse[i * model->count + i];
	}
	model->noise = fmax(sqrt(squares / degrees_of_freedom), LEAST_NOISE);
}

void model_fit(struct model *model, const struct field *field)
{
	model_fini(model);
	*model = (struct model){.field = field,
				.noise = field->noise,
				.costs = xcalloc(field->readings.count + 1, sizeof(double))};
	ARRAY_EACH(reading, &field->readings) {
		const struct candidate *candidate = &field->candidates.items[reading->candidate];
		if (candidate->state != CANDIDATE_RIGHT || candidate->is_probe)
			continue;
		AUTO_ARRAY index_list effects = {0};
		list_effects(model, candidate, &effects);
		ARRAY_PUSH(&effects, find_effect(model, EFFECT_LEVEL, 0, 0, 1));
		ARRAY_PUSH(&effects,
			   find_effect(model, EFFECT_ROUND, reading->round, 0, ROUND_SPREAD));
		ARRAY_EACH(effect, &effects)
			ARRAY_PUSH(&model->effects.items[*effect].readings, model->count);
		model->costs[model->count++] = reading->cost - field->readings.items[0].cost;
	}
	model->inverse = xcalloc((size_t)model->count * model->count + 1, sizeof(double));
	model->weights = xcalloc(model->count + 1, sizeof(double));
	solve(model);
	for (uint32_t pass = 0; pass < PASSES; pass++) {
		fit_variances(model);
		if (pass >= PASSES_AT_FIRST_NOISE)
			fit_noise(model);
		solve(model);
	}
}

double model_cost(struct model *model, const struct candidate *candidate)
{
	AUTO_ARRAY index_list effects = {0};
	list_effects(model, candidate, &effects);
	double cost = 0;
	ARRAY_EACH(effect, &effects)
		cost += model->effects.items[*effect].mean;
	return cost;
}

struct estimate model_difference(struct model *model, const struct candidate *own,
				 const struct candidate *other)
{
	AUTO_ARRAY index_list added = {0};
	AUTO_ARRAY index_list taken = {0};
	list_effects(model, own, &added);
	list_effects(model, other, &taken);
	AUTO_FREE int *signs = xcalloc(model->effects.count, sizeof *signs);
	ARRAY_EACH(effect, &added)
		signs[*effect]++;
	ARRAY_EACH(effect, &taken)
		signs[*effect]--;

	double mean = 0, variance = 0;
	AUTO_FREE double *covariances = xcalloc(model->count + 1, sizeof *covariances);
	for (uint32_t index = 0; index < model->effects.count; index++) {
		const struct effect *effect = &model->effects.items[index];
		if (!signs[index])
			continue;
		mean += signs[index] * effect->mean;
		variance += effect->variance;
		ARRAY_EACH(i, &effect->readings)
			covariances[*i] += signs[index] * effect->variance;
	}
	for (size_t i = 0; i < model->count; i++)
		for (size_t j = 0; j < model->count; j++)
			variance -= covariances[i] * model->inverse[i * model->count + j] *
				    covariances[j];
	return (struct estimate){.mean = mean, .deviation = sqrt(fmax(variance, 0))};
}
