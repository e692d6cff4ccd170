#include "measures/mpi_sites.h"

#include "measures/run_metrics.h"
#include "names/runtimes.h"
#include "profile/call_paths.h"

#include <math.h>

/** One site's time in the run in hand. */
struct run_sums {
	uint32_t whole; // For a site with a caller, this is the site of its call from anywhere.
	double rank_ns; // of the rank in hand
	double sum_ns, min_ns, max_ns;
	uint32_t ranks;
	uint32_t max_rank;
};

struct loading {
	struct mpi_sites *sites;
	const struct table *table;
	ARRAY(struct run_sums) sums; // by site
	struct map by_name;          // from {the call's name, 0 or 2 + the caller's row}

	uint32_t run;
	struct map by_frames; // from {call, caller} to the caller's site
	index_list touched;
	uint32_t ranks;
};

static void loading_fini(struct loading *loading)
{
	free(loading->sums.items);
	free(loading->touched.items);
	map_fini(&loading->by_name);
	map_fini(&loading->by_frames);
}

static uint32_t site_named(struct loading *loading, const char *call, uint32_t caller,
			   bool by_caller)
{
	struct mpi_sites *sites = loading->sites;
	uint32_t name = interner_number(&sites->strings, call);
	uint32_t *index = map_at(&loading->by_name, map_pair(name, by_caller ? caller + 2 : 0));
	if (*index != NONE)
		return *index;
	struct mpi_site site = {
		.call = intern(&sites->strings, call),
		.cells = xcalloc(loading->table->variants->count, sizeof *site.cells)};
	if (by_caller)
		site.caller = caller == NONE ? "(unknown)" : loading->table->path_labels[caller];
	ARRAY_PUSH(&loading->sums, (struct run_sums){0});
	return *index = ARRAY_PUSH(&sites->all, site);
}

/** The row of the function table that the frame @caller, which may be NONE, belongs to; or NONE. */
static uint32_t caller_row(const struct loading *loading, uint32_t caller)
{
	const struct profile *profile = &loading->table->variants->runs.items[loading->run].profile;
	return caller == NONE || frame_category(profile, caller) == CATEGORY_OTHER
		       ? NONE
		       : loading->table->match.placements[loading->run][caller].any_row;
}

static uint32_t caller_site(struct loading *loading, uint32_t call, uint32_t caller)
{
	uint32_t known = map_get(&loading->by_frames, map_pair(call, caller));
	if (known != NONE)
		return known;
	const struct profile *profile = &loading->table->variants->runs.items[loading->run].profile;
	AUTO_FREE char *name = mpi_call_name(profile_outermost(profile, call)->name);
	enum category from = caller == NONE ? CATEGORY_OTHER : frame_category(profile, caller);
	const char *label = name                      ? name
			    : from == CATEGORY_SYSTEM ? "(MPI's own threads and start-up)"
						      : "(a call that left no name)";
	uint32_t whole = site_named(loading, label, NONE, false);
	uint32_t site = site_named(loading, label, caller_row(loading, caller), true);
	loading->sums.items[site].whole = whole;
	return *map_at(&loading->by_frames, map_pair(call, caller)) = site;
}

static void touch(struct loading *loading, uint32_t site, double weight_ns)
{
	if (loading->sums.items[site].rank_ns == 0 && weight_ns > 0)
		ARRAY_PUSH(&loading->touched, site);
	loading->sums.items[site].rank_ns += weight_ns;
}

static void add_process(uint32_t rank, const mpi_call_list *calls, void *argument)
{
	struct loading *loading = argument;
	loading->ranks += calls->count > 0 || rank != NONE;
	ARRAY_EACH(call, calls) {
		uint32_t site = caller_site(loading, call->call, call->caller);
		touch(loading, site, (double)call->ns);
		touch(loading, loading->sums.items[site].whole, (double)call->ns);
	}
	ARRAY_EACH(index, &loading->touched) {
		struct run_sums *site = &loading->sums.items[*index];
		site->sum_ns += site->rank_ns;
		site->min_ns = site->ranks++ ? fmin(site->min_ns, site->rank_ns) : site->rank_ns;
		site->max_rank = site->rank_ns > site->max_ns ? rank : site->max_rank;
		site->max_ns = fmax(site->max_ns, site->rank_ns);
		site->rank_ns = 0;
	}
	loading->touched.count = 0;
}

/** Add the sums of the run in hand to @variant's means, and clear them. */
static void settle_run(struct loading *loading, uint32_t variant)
{
	const struct profile_summary *summary =
		&loading->table->variants->runs.items[loading->run].profile.summary;
	uint32_t runs = loading->table->variants->items[variant].runs;
	ARRAY_EACH(sums, &loading->sums) {
		if (!sums->ranks)
			continue;
		struct mpi_cell *cell =
			&loading->sites->all.items[sums - loading->sums.items].cells[variant];
		if (!cell->is_present)
			cell->max_rank = sums->max_rank;
		cell->is_present = true;
		cell->time_s += sums->sum_ns / 1e9 / (double)summary->width / runs;
		cell->coverage_pct += 100 * sums->sum_ns / (double)summary->path_ns / runs;
		cell->min_s += sums->ranks < loading->ranks ? 0 : sums->min_ns / 1e9 / runs;
		cell->mean_s += sums->sum_ns / 1e9 / loading->ranks / runs;
		cell->max_s += sums->max_ns / 1e9 / runs;
		cell->cpu_s += sums->sum_ns / 1e9 / runs;
		*sums = (struct run_sums){.whole = sums->whole};
	}
}

static double known_or_nan(uint64_t value)
{
	return value == UNKNOWN ? NAN : (double)value;
}

static void add_counts(struct mpi_cell *cell, const struct message_site *site)
{
	struct mpi_counts *counts = cell->counts ? cell->counts : xcalloc(1, sizeof *counts);
	cell->counts = counts;
	counts->calls += (double)site->row.calls;
	counts->bytes += known_or_nan(site->row.bytes);
	counts->fetched_bytes += known_or_nan(site->row.fetched_bytes);
	for (int i = 0; i < SIZE_CLASSES; i++)
		counts->calls_by_size[i] += (double)site->calls_by_size[i];
	counts->timed_s += known_or_nan(site->row.timed_ns) / 1e9;
	counts->waiting_s += known_or_nan(site->row.waiting_ns) / 1e9;
}

static void count_variant(struct loading *loading, const struct messages *messages,
			  uint32_t variant)
{
	const variant_list *variants = loading->table->variants;
	struct mpi_sites *sites = loading->sites;
	EACH_RUN(run, variants, variant) {
		loading->run = run;
		ARRAY_EACH(site, &messages->runs[run].sites) {
			uint32_t whole = site_named(loading, site->row.call, NONE, false);
			uint32_t part = site_named(loading, site->row.call,
						   caller_row(loading, site->row.frame), true);
			add_counts(&sites->all.items[whole].cells[variant], site);
			add_counts(&sites->all.items[part].cells[variant], site);
		}
	}
	// The sums are divided last, so that repeats that agree give whole numbers.
	uint32_t runs = variants->items[variant].runs;
	ARRAY_EACH(site, &sites->all) {
		struct mpi_counts *counts = site->cells[variant].counts;
		if (!counts)
			continue;
		counts->calls /= runs;
		counts->bytes /= runs;
		counts->fetched_bytes /= runs;
		counts->timed_s /= runs;
		counts->waiting_s /= runs;
		for (int i = 0; i < SIZE_CLASSES; i++)
			counts->calls_by_size[i] /= runs;
	}
}

struct error *mpi_sites_load(struct mpi_sites *sites, const struct table *table,
			     const struct messages *messages)
{
	const variant_list *variants = table->variants;
	AUTO(loading_fini) struct loading loading = {.sites = sites, .table = table};
	sites->variants = variants->count;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		if (messages_are_counted(messages, variants, variant))
			count_variant(&loading, messages, variant);
		if (!variant_has_paths(variants, variant))
			continue;
		EACH_RUN(run, variants, variant) {
			const struct run *own = &variants->runs.items[run];
			loading.run = run;
			loading.ranks = 0;
			map_clear(&loading.by_frames);
			TRY(mpi_calls_visit(own->path, &own->profile, add_process, &loading));
			settle_run(&loading, variant);
		}
	}
	return NULL;
}

void mpi_sites_fini(struct mpi_sites *sites)
{
	ARRAY_EACH(site, &sites->all) {
		for (uint32_t variant = 0; variant < sites->variants; variant++)
			free(site->cells[variant].counts);
		free(site->cells);
	}
	free(sites->all.items);
	interner_fini(&sites->strings);
}
