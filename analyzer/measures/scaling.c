#include "measures/scaling.h"

#include "base/map.h"
#include "base/text.h"

#include <math.h>

static double workers_of(const struct table *table, uint32_t variant)
{
	if (!variant_run(table->variants, variant)->imported)
		return (double)table_summary(table, variant)->workers;
	double most = NAN;
	ARRAY_EACH(row, &table->rows)
		most = fmax(most, table_value(row, variant, COLUMN_THREADS));
	return most;
}

static bool same_build(const struct table *table, uint32_t a, uint32_t b)
{
	const struct profile_module *first =
		profile_binary(&variant_run(table->variants, a)->profile);
	const struct profile_module *second =
		profile_binary(&variant_run(table->variants, b)->profile);
	return first && second && *first->build_id &&
	       strcmp(first->build_id, second->build_id) == 0;
}

/** The one variable whose value differs between @a and @b, as in "NAME=VALUE"; else NULL. */
static const char *lone_difference(const struct variant *a, const struct variant *b)
{
	const char *found = NULL;
	for (uint32_t i = 0; i < a->variables.count && a->variables.count == b->variables.count;
	     i++) {
		if (strcmp(a->variables.items[i], b->variables.items[i]) == 0)
			continue;
		if (found)
			return NULL;
		found = a->variables.items[i];
	}
	return found;
}

static const char *intern_name(struct interner *strings, const char *variable)
{
	return intern_owned(strings, xstrndup(variable, strcspn(variable, "=")));
}

/** What follows the program's name in the command, which is where a problem's size is given. */
static const char *arguments_of(const struct profile *profile)
{
	const struct profile_module *binary = profile_binary(profile);
	const char *name = binary && *base_name(binary->path)
				   ? strstr(profile->summary.command, base_name(binary->path))
				   : NULL;
	return name ? name + strcspn(name, " ") : "";
}

/**
 * Fill @problems with a text for each variant, the same for those that differ only in their
 * workers. In a sweep, a variable sets the workers if changing it alone always changes them.
 */
static void list_problems(const struct table *table, const double *workers,
			  struct interner *strings, const char **problems)
{
	const variant_list *variants = table->variants;
	AUTO_MAP struct map sets_workers = {0};
	for (uint32_t a = 0; a < variants->count; a++) {
		for (uint32_t b = 0; b < a; b++) {
			const char *variable =
				lone_difference(&variants->items[a], &variants->items[b]);
			if (variable)
				*map_at(&sets_workers,
					interned_key(intern_name(strings, variable))) &=
					workers[a] != workers[b];
		}
	}
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		const struct run *run = variant_run(variants, variant);
		struct buffer problem = {0};
		if (!run->imported && !variants->items[variant].variables.count)
			buffer_add(&problem, arguments_of(&run->profile));
		ARRAY_EACH(variable, &variants->items[variant].variables)
			if (map_get(&sets_workers, interned_key(intern_name(strings, *variable))) ==
			    false)
				buffer_format(&problem, "%s\n", *variable);
		problems[variant] = intern_owned(strings, buffer_take(&problem));
	}
}

/**
 * Its own build and problem at the fewest workers, if that ran with several numbers of them and is
 * not the baseline's; else the baseline.
 */
static uint32_t reference_of(const struct table *table, const double *workers,
			     const char *const *problems, uint32_t variant)
{
	uint32_t reference = NONE;
	bool several = false;
	for (uint32_t other = 0; other < table->variants->count; other++) {
		if (!same_build(table, variant, other) || problems[other] != problems[variant] ||
		    variant_is_faulty(&table->variants->items[other]))
			continue;
		if (other == table->baseline)
			return other;
		several |= workers[other] != workers[variant];
		if (reference == NONE || workers[other] < workers[reference] ||
		    (other == variant && workers[other] == workers[reference]))
			reference = other;
	}
	return several ? reference : table->outcomes[variant].baseline;
}

void scaling_init(struct scaling *scaling, const struct table *table)
{
	uint32_t count = table->variants->count;
	*scaling = (struct scaling){.workers = xcalloc(count, sizeof(double)),
				    .references = xcalloc(count, sizeof(uint32_t))};
	for (uint32_t variant = 0; variant < count; variant++) {
		scaling->workers[variant] = workers_of(table, variant);
		scaling->workers_differ |=
			fabs(scaling->workers[variant] - scaling->workers[0]) > 0;
	}
	if (!scaling->workers_differ)
		return;
	AUTO_INTERNER struct interner strings = {0};
	AUTO_FREE const char **problems = xcalloc(count, sizeof(const char *));
	list_problems(table, scaling->workers, &strings, problems);
	for (uint32_t variant = 0; variant < count; variant++)
		scaling->references[variant] =
			reference_of(table, scaling->workers, problems, variant);
}

void scaling_fini(struct scaling *scaling)
{
	free(scaling->workers);
	free(scaling->references);
}

double scaling_elapsed_s(const struct table *table, const struct table_row *row, uint32_t variant)
{
	// Time alone would halve for serial code whenever the width doubles.
	if (row)
		return fmax(table_value(row, variant, COLUMN_TIME),
			    table_value(row, variant, COLUMN_MAX_TIME));
	return isnan(table->outcomes[variant].wall_s) ? table->outcomes[variant].time_sum_s
						      : table->outcomes[variant].wall_s;
}
