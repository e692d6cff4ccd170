#include "findings/messages.h"

#include "base/text.h"
#include "names/runtimes.h"
#include "profile/sampling_error.h"

#include <math.h>

// Up to this size, a message takes about as long as an empty one on any network.
#define TINY_BYTES 128

// Fewer calls than this in a rank cannot add up to much through their latency.
#define LEAST_TINY_CALLS 1000

// A line whose calls are of mixed sizes may spend its time on the large ones.
#define LEAST_TINY_SHARE 0.95

// A call that takes longer than a slow network's latency is waiting for something else.
#define MOST_LATENCY_S 20e-6

// A slow network moves this many bytes in a second.
#define LEAST_BANDWIDTH 1e9

// A solver that rounds differently may take a few percent more steps, which is not worth a finding.
#define LEAST_TRAFFIC_RATIO 1.1

/** The calls of one name from one line. The numbers are means over a variant's runs. */
struct line_calls {
	const char *call;
	const char *place; // FILE:LINE, or NULL without debug data
	uint32_t function; // among the match's rows, or NONE
	bool is_send;
	uint32_t ranks;
	uint64_t most_bytes; // of its tiny calls
	double calls;        // that have bytes
	double tiny_calls;
	double cpu_s;
	double own_s; // the elapsed time that is not waiting; NAN unless all calls were timed
};

/** All that a variant's runs have counted, by line. */
struct variant_calls {
	ARRAY(struct line_calls) lines;
	struct map by_topic;
	double sends;
	double receiving_s; // the CPU time in receiving, and in waiting for requests
};

static void variant_calls_fini(struct variant_calls *all)
{
	free(all->lines.items);
	map_fini(&all->by_topic);
}

static bool is_counted(const struct search *search, uint32_t variant)
{
	return messages_are_counted(&search->measures->messages, search->table->variants, variant);
}

bool has_messages_to_tune(const struct search *search)
{
	// The counts are those of whole runs.
	return has_paths_to_tune(search) && is_counted(search, search->variant) &&
	       !search->table->variants->stretch.is_cut;
}

/** Whether @seconds of a rank's time, which paths found, are enough to tell of. */
static bool is_clear(const struct search *search, double seconds)
{
	struct sample_period period =
		profile_path_period(table_summary(search->table, search->variant));
	double wall_s = search->table->outcomes[search->variant].wall_s;
	return search_is_clear(search, search->variant, seconds,
			       sqrt(sampling_variance_of_share(period, seconds, wall_s)));
}

/** @count in three digits and a word, as a person would say it. */
static const char *spoken(struct search *search, double count, const char *const units[])
{
	for (; count >= 999.5 && units[1]; units++)
		count /= 1000;
	return intern_format(&search->strings, "%.3g%s", count, *units);
}

static const char *spoken_count(struct search *search, double count)
{
	static const char *const units[] = {" million", " billion", " trillion", NULL};
	return count < 999500 ? intern_format(&search->strings, "%.0f", count)
			      : spoken(search, count / 1e6, units);
}

static const char *spoken_bytes(struct search *search, double bytes)
{
	static const char *const units[] = {" bytes", " kB", " MB", " GB", " TB", " PB", NULL};
	return spoken(search, bytes, units);
}

static const char *topic_of(struct search *search, const struct line_calls *line)
{
	return intern_format(&search->strings, "%s %s %u", line->call,
			     line->place ? line->place : "", line->function);
}

static void add_site(struct search *search, struct variant_calls *all, uint32_t run,
		     const struct message_site *site)
{
	const struct table *table = search->table;
	const struct message_site_row *own = &site->row;
	double runs = table->variants->items[search->variant].runs;
	if (!own->is_send && mpi_call_is_point_to_point(own->call))
		all->receiving_s += (double)own->path_ns / 1e9 / runs;
	if (own->bytes == UNKNOWN || (!own->is_send && !mpi_call_reduces(own->call)))
		return;

	struct line_calls fresh = {
		.call = own->call,
		.place = own->file && own->line ? intern_format(&search->strings, "%s:%u",
								base_name(own->file), own->line)
						: NULL,
		.function = own->frame == NONE ? NONE
					       : table->match.placements[run][own->frame].any_row,
		.is_send = own->is_send};
	uint32_t *index = map_at(&all->by_topic, interned_key(topic_of(search, &fresh)));
	if (*index == NONE)
		*index = ARRAY_PUSH(&all->lines, fresh);
	struct line_calls *line = &all->lines.items[*index];
	for (uint32_t size = 1; size < SIZE_CLASSES; size++) {
		double calls = (double)site->calls_by_size[size] / runs;
		line->calls += calls;
		all->sends += own->is_send ? calls : 0;
		if (calls == 0 || size_class_bytes(size) > TINY_BYTES)
			continue;
		line->tiny_calls += calls;
		if (size_class_bytes(size) > line->most_bytes)
			line->most_bytes = size_class_bytes(size);
	}
	line->ranks = own->ranks > line->ranks ? own->ranks : line->ranks;
	line->cpu_s += (double)own->path_ns / 1e9 / runs;
	line->own_s += own->timed_ns == UNKNOWN || own->waiting_ns == UNKNOWN
			       ? NAN
			       : ((double)own->timed_ns - (double)own->waiting_ns) / 1e9 / runs;
}

/** The CPU time of all ranks that @line's latency costs. */
static double latency_cost_s(const struct variant_calls *all, const struct line_calls *line)
{
	if (!isnan(line->own_s))
		return fmin(line->cpu_s, line->own_s);
	double most_s = MOST_LATENCY_S * line->calls;
	// Receives cannot be told apart by their senders, unless one line sends nearly all.
	if (line->is_send && line->calls >= LEAST_TINY_SHARE * all->sends &&
	    line->cpu_s + all->receiving_s <= most_s)
		return line->cpu_s + all->receiving_s;
	return line->cpu_s <= most_s ? line->cpu_s : 0;
}

static void offer_tiny(struct search *search, const struct line_calls *line, double stake_s)
{
	AUTO_FREE char *function = finding_name(search->table->path_labels[line->function]);
	AUTO_FREE char *where =
		line->place ? xformat("%s (%s)", line->place, function) : xstrdup(function);
	char *remedy = xstrdup(line->is_send ? "Pack the values for each partner into one message."
					     : "Where the values do not depend on each other, "
					       "reduce them as one array.");
	char *text = xformat(
		"%s calls %s %s times a rank with at most %u bytes, which costs %.2f s%s. %s",
		where, line->call, spoken_count(search, line->tiny_calls / line->ranks),
		(unsigned)line->most_bytes, stake_s, search_in_variant(search), remedy);
	struct finding finding = {.stake_s = stake_s, .text = text, .remedy.text = remedy};
	// A function that has no time of its own has no row.
	const struct table_row *row = NULL;
	ARRAY_EACH(each, &search->table->rows)
		row = each->number == line->function ? each : row;
	finding_add_place(&finding,
			  (struct finding_place){.name = line->place ? line->place : function,
						 .row = row,
						 .time_s = stake_s});
	search_offer(search, topic_of(search, line), finding);
}

void find_tiny_messages(struct search *search)
{
	AUTO(variant_calls_fini) struct variant_calls all = {0};
	EACH_RUN(run, search->table->variants, search->variant)
		ARRAY_EACH(site, &search->measures->messages.runs[run].sites)
			add_site(search, &all, run, site);
	double ranks = fmax((double)table_summary(search->table, search->variant)->ranks, 1);
	ARRAY_EACH(line, &all.lines) {
		// Several threads of a rank may make the calls at once.
		double stake_s = fmin(latency_cost_s(&all, line) / ranks,
				      search->table->outcomes[search->variant].wall_s);
		if (line->function != NONE && line->ranks &&
		    line->tiny_calls >= LEAST_TINY_CALLS * (double)line->ranks &&
		    line->tiny_calls >= LEAST_TINY_SHARE * line->calls && is_clear(search, stake_s))
			offer_tiny(search, line, stake_s);
	}
}

/** The time for which @hub's messages keep it busy while the others have nothing to do. */
static double hub_busy_s(const struct hub *hub)
{
	double most_s =
		MOST_LATENCY_S * (double)hub->messages + (double)hub->bytes / LEAST_BANDWIDTH;
	// A master that only waits for its workers holds nobody up.
	return hub->own.point_to_point_s <= most_s
		       ? fmin(hub->own.point_to_point_s, hub->others.mpi_s + hub->lead_s)
		       : 0;
}

void find_hub_rank(struct search *search)
{
	const struct hub *hub = &search->measures->messages.hubs[search->variant];
	// While the hub is in MPI too, the others may be waiting for any rank.
	double awaited_s = hub->others.point_to_point_s - hub->own.mpi_s;
	double stake_s = fmax(hub_busy_s(hub), awaited_s);
	if (hub->rank == NONE || !is_clear(search, stake_s))
		return;
	bool is_awaited = stake_s == awaited_s;
	char *remedy = xstrdup(
		is_awaited ? "They wait while that rank works outside MPI, so share its work among "
			     "several."
			   : "Use a collective, such as MPI_Gather or MPI_Reduce, or send that "
			     "rank fewer messages and less data.");
	char *text = xformat(
		"Every other rank sends to rank %u%s: it gets %.0f%% of their messages, "
		"and %s spends %.2f s in point-to-point calls. %s",
		hub->rank, search_in_variant(search), 100 * hub->share, is_awaited ? "each" : "it",
		(is_awaited ? hub->others : hub->own).point_to_point_s, remedy);
	search_offer(search, NULL,
		     (struct finding){.stake_s = stake_s, .text = text, .remedy.text = remedy});
}

enum {
	CALLS,
	BYTES,
	AMOUNTS,
};

/** The calls that move data, and their bytes. Polling varies from run to run, and is left out. */
struct traffic {
	double mean[AMOUNTS];
	double least[AMOUNTS]; // of any run
	double most[AMOUNTS];
};

/** @variant's traffic in the calls named @call, or in all if that is NULL. It may be NAN. */
static struct traffic traffic_of(const struct search *search, uint32_t variant, const char *call)
{
	const variant_list *variants = search->table->variants;
	struct traffic traffic = {.least = {INFINITY, INFINITY}};
	EACH_RUN(run, variants, variant) {
		double sums[AMOUNTS] = {0};
		ARRAY_EACH(site, &search->measures->messages.runs[run].sites) {
			const struct message_site_row *row = &site->row;
			if (call && strcmp(call, row->call) != 0)
				continue;
			bool is_known = row->bytes != UNKNOWN && row->fetched_bytes != UNKNOWN;
			sums[CALLS] +=
				is_known ? (double)(row->calls - site->calls_by_size[0]) : NAN;
			sums[BYTES] +=
				is_known ? (double)row->bytes + (double)row->fetched_bytes : NAN;
		}
		for (int amount = 0; amount < AMOUNTS; amount++) {
			traffic.mean[amount] += sums[amount] / variants->items[variant].runs;
			traffic.least[amount] = fmin(traffic.least[amount], sums[amount]);
			traffic.most[amount] = fmax(traffic.most[amount], sums[amount]);
		}
	}
	return traffic;
}

/** The call in which the two variants differ most in @amount. */
static const char *most_different_call(const struct search *search, struct variant_pair pair,
				       int amount)
{
	const char *chief = NULL;
	double most = 0;
	AUTO_INTERNER struct interner seen = {0};
	EACH_RUN(run, search->table->variants, pair.slow) {
		ARRAY_EACH(site, &search->measures->messages.runs[run].sites) {
			const char *call = site->row.call;
			if (interner_find(&seen, call) != NONE)
				continue;
			intern(&seen, call);
			double more = traffic_of(search, pair.slow, call).mean[amount] -
				      traffic_of(search, pair.fast, call).mean[amount];
			chief = more > most ? call : chief;
			most = fmax(most, more);
		}
	}
	return chief;
}

/** In a part of a run, whether chosen or cut short, the faster variant gets further and sends more.
 */
static bool has_whole_counts(const struct search *search, uint32_t variant)
{
	const variant_list *variants = search->table->variants;
	if (!is_counted(search, variant) || variants->stretch.is_cut)
		return false;
	EACH_RUN(run, variants, variant) {
		const struct profile_summary *summary = &variants->runs.items[run].profile.summary;
		if (*summary->selection || !summary->complete ||
		    (summary->status && summary->status != UNKNOWN))
			return false;
	}
	return true;
}

void find_traffic_difference(struct search *search)
{
	uint32_t own = search->variant, base = search_baseline(search);
	if (own == base || !has_whole_counts(search, own) || !has_whole_counts(search, base) ||
	    table_summary(search->table, own)->ranks != table_summary(search->table, base)->ranks)
		return;
	for (int amount = BYTES; amount >= CALLS; amount--) {
		// The pair's slower variant is here the one with more traffic.
		struct variant_pair pair =
			search_pair(search, traffic_of(search, own, NULL).mean[amount],
				    traffic_of(search, base, NULL).mean[amount]);
		struct traffic more = traffic_of(search, pair.slow, NULL),
			       less = traffic_of(search, pair.fast, NULL);
		if (!(more.mean[amount] > LEAST_TRAFFIC_RATIO * less.mean[amount]) ||
		    more.least[amount] <= less.most[amount])
			continue;
		char *text = xformat(
			"%s moves %s in %s MPI calls with data, against %s in %s for %s; %s "
			"differs most.",
			search_name(search, pair.slow), spoken_bytes(search, more.mean[BYTES]),
			spoken_count(search, more.mean[CALLS]),
			spoken_bytes(search, less.mean[BYTES]),
			spoken_count(search, less.mean[CALLS]), search_name(search, pair.fast),
			most_different_call(search, pair, amount));
		double stake_s = measures_category_s(search->measures, pair.slow, CATEGORY_MPI) -
				 measures_category_s(search->measures, pair.fast, CATEGORY_MPI);
		search_offer(search, NULL,
			     (struct finding){.stake_s = fmax(stake_s, 0),
					      .text = text,
					      .variant = search_name(search, pair.slow)});
		return;
	}
}
