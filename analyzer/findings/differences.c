#include "findings/differences.h"

#include "base/text.h"
#include "findings/settings.h"
#include "names/libraries.h"

// More settings than this explain nothing, and `summary` lists them.
#define MOST_SETTINGS 4

// Single runs of one build differ by up to this ratio on a busy machine.
#define LEAST_UNTESTED_RATIO 1.15

// A library or a call explains a loss if it has this share of it.
#define LEAST_EXPLAINED_SHARE 0.5

static char *join(const string_list *words)
{
	struct buffer text = {0};
	ARRAY_EACH(word, words) {
		bool is_phrase =
			strchr(*word, ' ') || (word > words->items && strchr(word[-1], ' '));
		buffer_separate(&text, is_phrase ? ", " : " ");
		buffer_add(&text, *word);
	}
	AUTO_FREE char *joined = buffer_take(&text);
	return printable(joined);
}

static char *tell_settings(const struct search *search, struct variant_pair pair)
{
	AUTO(settings_difference_fini)
	struct settings_difference difference =
		settings_difference(search->table, pair.fast, pair.slow);
	uint32_t count = difference.added.count + difference.removed.count;
	if (difference.has_other_compiler || !count || count > MOST_SETTINGS)
		return NULL;
	AUTO_FREE char *own = join(&difference.added);
	AUTO_FREE char *other = join(&difference.removed);
	return *own && *other ? xformat("has %s in place of %s", own, other)
	       : *own         ? xformat("has %s", own)
			      : xformat("lacks %s", other);
}

static bool has_module(const struct search *search, uint32_t variant, const char *name)
{
	AUTO_FREE char *wanted = library_key(name);
	ARRAY_EACH(module, &variant_run(search->table->variants, variant)->profile.modules) {
		AUTO_FREE char *key = library_key(base_name(module->path));
		if (strcmp(key, wanted) == 0)
			return true;
	}
	return false;
}

/** The library with most time in @variant among those that @other has none in, or NULL. */
static const char *own_library(const struct search *search, uint32_t variant, uint32_t other,
			       double *seconds)
{
	const struct profile *profile = &variant_run(search->table->variants, variant)->profile;
	AUTO_FREE double *module_ns = xcalloc(profile->modules.count, sizeof *module_ns);
	ARRAY_EACH(frame, &profile->frames)
		module_ns[profile->functions.items[frame->function].module] +=
			(double)frame->self_ns;
	const char *found = NULL;
	*seconds = 0;
	ARRAY_EACH(module, &profile->modules) {
		const char *name = base_name(module->path);
		double own_s = search->table->outcomes[variant].time_sum_s *
			       module_ns[module - profile->modules.items] /
			       profile_total_ns(profile);
		// Time in these is mostly waiting, which is an effect and no cause.
		if (module->kind != MODULE_LIBRARY || !(own_s > *seconds) ||
		    library_is_openmp(name) || library_is_mpi(name) ||
		    has_module(search, other, name))
			continue;
		found = name;
		*seconds = own_s;
	}
	return found;
}

static char *tell_library(const struct search *search, struct variant_pair pair, double loss_s)
{
	double slow_s, fast_s;
	const char *own = own_library(search, pair.slow, pair.fast, &slow_s);
	const char *other = own_library(search, pair.fast, pair.slow, &fast_s);
	if (!own || slow_s - fast_s < LEAST_EXPLAINED_SHARE * loss_s)
		return NULL;
	AUTO_FREE char *text =
		other ? xformat("spends %.2f s in %s, against %.2f s in %s", slow_s, own, fast_s,
				other)
		      : xformat("spends %.2f s in %s, where the other spends none", slow_s, own);
	return printable(text);
}

/** Whether @variant has time in @row only where that is inlined. */
static bool is_always_inlined(const struct search *search, uint32_t variant,
			      const struct table_row *row)
{
	const struct table *table = search->table;
	uint32_t run = table->variants->items[variant].first_run;
	const struct profile *profile = &table->variants->runs.items[run].profile;
	bool is_inlined = false;
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		if (table->match.placements[run][frame].any_row != row->number)
			continue;
		if (profile->frames.items[frame].outer == NONE)
			return false;
		is_inlined = true;
	}
	return is_inlined;
}

/** The time of @call, and what the loop that holds it loses to @fast. */
static double call_loss_s(const struct hotspots *loops, const struct hot_call *call, uint32_t fast)
{
	if (call->hotspot == NONE)
		return call->time_s;
	const struct hotspot_cell *cells = loops->all.items[call->hotspot].cells;
	return call->time_s + cells[call->variant].time_s - cells[fast].time_s;
}

static char *tell_inlining(const struct search *search, struct variant_pair pair, double loss_s)
{
	const struct hotspots *loops = &search->measures->loops;
	const struct hot_call *heaviest = NULL;
	ARRAY_EACH(call, &loops->calls)
		if (call->variant == pair.slow && call->is_small && call->callee_row &&
		    (!heaviest || call->time_s > heaviest->time_s) &&
		    call_loss_s(loops, call, pair.fast) >= LEAST_EXPLAINED_SHARE * loss_s &&
		    is_always_inlined(search, pair.fast, call->callee_row))
			heaviest = call;
	if (!heaviest)
		return NULL;
	AUTO_FREE char *name = finding_name(heaviest->callee_row->label);
	return xformat("calls %s, which %s inlines", name, search_name(search, pair.fast));
}

void find_build_difference(struct search *search)
{
	const struct outcome *outcomes = search->table->outcomes;
	struct variant_pair pair = search_pair(search, outcomes[search->variant].wall_s,
					       outcomes[search_baseline(search)].wall_s);
	double loss_s = outcomes[pair.slow].wall_s - outcomes[pair.fast].wall_s;
	if (!differs_from_baseline(search) || !search_is_clear(search, pair.slow, loss_s, 0) ||
	    (outcomes[search->variant].wall_change.verdict == VERDICT_UNTESTED &&
	     outcomes[pair.slow].time_sum_s <
		     LEAST_UNTESTED_RATIO * outcomes[pair.fast].time_sum_s))
		return;
	char *clauses[] = {tell_settings(search, pair), tell_library(search, pair, loss_s),
			   tell_inlining(search, pair, loss_s)};
	struct buffer list = {0};
	for (size_t i = 0; i < COUNT_OF(clauses); i++) {
		if (clauses[i]) {
			buffer_separate(&list, ", and ");
			buffer_add(&list, clauses[i]);
		}
		free(clauses[i]);
	}
	AUTO_FREE char *differences = buffer_take(&list);
	if (!*differences)
		return;
	struct finding finding = {.stake_s = loss_s, .variant = search_name(search, pair.slow)};
	finding.text = xformat("%s takes %.2f s longer than %s. It %s.", finding.variant, loss_s,
			       search_name(search, pair.fast), differences);
	search_offer(search, &search->table->variants->items[search_baseline(search)], finding);
}
