#include "compare/variants/variant.h"

#include "stored_sweep/contents.h"

#include <math.h>

static void run_fini(struct run *run)
{
	free(run->path);
	free(run->lines.items);
	free(run->skipped_ns);
	profile_fini(&run->profile);
}

void variant_drop(variant_list *variants)
{
	struct variant *variant = &variants->items[--variants->count];
	free(variant->name);
	free(variant->wrong_answer);
	free(variant->recipe);
	free(variant->code_key);
	free(variant->failed_runs.items);
	free(variant->problem);
	warning_list_fini(&variant->warnings);
	string_list_fini(&variant->variables);
}

void variant_list_fini(variant_list *variants)
{
	while (variants->count)
		variant_drop(variants);
	free(variants->items);
	ARRAY_EACH(failed, &variants->failed) {
		free(failed->name);
		free(failed->reason);
	}
	free(variants->failed.items);
	ARRAY_EACH(run, &variants->runs)
		run_fini(run);
	free(variants->runs.items);
	string_list_fini(&variants->joins);
	if (variants->tuned_sweep)
		stored_sweep_fini(variants->tuned_sweep);
	free(variants->tuned_sweep);
}

static bool name_is_taken(const variant_list *variants, const char *name)
{
	ARRAY_EACH(variant, variants)
		if (strcmp(variant->name, name) == 0)
			return true;
	return false;
}

struct variant *variant_begin(variant_list *variants, const char *name)
{
	char *unique = xstrdup(name);
	for (unsigned copy = 2; name_is_taken(variants, unique); copy++) {
		free(unique);
		unique = xformat("%s#%u", name, copy);
	}
	uint32_t index = ARRAY_PUSH(variants, (struct variant){
						      .name = unique,
						      .first_run = variants->runs.count,
						      .precision_pct = DEFAULT_PRECISION_PCT,
					      });
	return &variants->items[index];
}

struct run *variant_add_run(variant_list *variants, const char *path)
{
	uint32_t number = ++variants->items[variants->count - 1].runs;
	uint32_t index = ARRAY_PUSH(&variants->runs, (struct run){.path = xstrdup(path),
								  .metric = NAN,
								  .number = number,
								  .error_share = 1});
	return &variants->runs.items[index];
}

void variant_drop_run(variant_list *variants)
{
	variants->items[variants->count - 1].runs--;
	run_fini(&variants->runs.items[--variants->runs.count]);
}

uint32_t variants_default_baseline(const variant_list *variants)
{
	for (uint32_t variant = 0; variant < variants->count; variant++)
		if (!variant_is_faulty(&variants->items[variant]))
			return variant;
	return 0;
}

const struct run *variant_counted_run(const variant_list *variants, uint32_t variant)
{
	EACH_RUN(run, variants, variant)
		if (variants->runs.items[run].profile.counting.command)
			return &variants->runs.items[run];
	return NULL;
}

bool variant_has_paths(const variant_list *variants, uint32_t variant)
{
	EACH_RUN(run, variants, variant)
		if (!variants->runs.items[run].profile.summary.path_ns)
			return false;
	return true;
}
