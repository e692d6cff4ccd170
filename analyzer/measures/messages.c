#include "measures/messages.h"

#include "names/runtimes.h"
#include "profile/call_paths.h"
#include "profile/thread_list.h"

#include <math.h>

// With three ranks, the middle one of a row is a hub too.
#define LEAST_HUB_RANKS 4

// Beside a hub there is no other traffic to speak of. In a halo exchange, a rank gets a half or
// less.
#define LEAST_HUB_SHARE 0.8

struct hub_search {
	struct map tally_by_rank;
	ARRAY(struct rank_tally {
		uint32_t rank;
		uint32_t senders;
		uint32_t last_sender;
		uint64_t received;
		uint64_t sent;
		uint64_t bytes; // both ways
	})
	tallies;
	uint64_t messages;

	const struct profile *profile;
	struct hub *hub;
};

static void hub_search_fini(struct hub_search *search)
{
	map_fini(&search->tally_by_rank);
	free(search->tallies.items);
}

static struct rank_tally *tally_of(struct hub_search *search, uint32_t rank)
{
	uint32_t *index = map_at(&search->tally_by_rank, rank);
	if (*index == NONE)
		*index = ARRAY_PUSH(&search->tallies,
				    (struct rank_tally){.rank = rank, .last_sender = NONE});
	return &search->tallies.items[*index];
}

static void tally_pair(const struct message_pair_row *pair, void *argument)
{
	struct hub_search *search = argument;
	if (pair->kind != PAIR_POINT_TO_POINT || pair->sender == NONE ||
	    pair->sender == pair->receiver)
		return;
	search->messages += pair->calls;
	struct rank_tally *sender = tally_of(search, pair->sender);
	sender->sent += pair->calls;
	sender->bytes += pair->bytes;
	struct rank_tally *receiver = tally_of(search, pair->receiver);
	receiver->senders += receiver->last_sender != pair->sender;
	receiver->last_sender = pair->sender;
	receiver->received += pair->calls;
	receiver->bytes += pair->bytes;
}

static void add_time(uint32_t rank, const mpi_call_list *calls, void *argument)
{
	struct hub_search *search = argument;
	if (rank == NONE)
		return;
	struct hub_times *sums =
		rank == search->hub->rank ? &search->hub->own : &search->hub->others;
	ARRAY_EACH(call, calls) {
		AUTO_FREE char *name =
			mpi_call_name(profile_outermost(search->profile, call->call)->name);
		if (name && mpi_call_is_point_to_point(name))
			sums->point_to_point_s += (double)call->ns / 1e9;
		if (name && mpi_phase_of(name) == MPI_PHASE_NONE)
			sums->mpi_s += (double)call->ns / 1e9;
	}
}

/** The time from @process's start to its MPI_Finalize, or NAN. */
static double until_finalize_s(const struct listed_process *process)
{
	return (process->finalize_start_ns - (double)process->start_ns) / 1e9;
}

/** Open MPI sleeps in MPI_Finalize, so the samples do not show a rank that waits there. */
static struct error *find_lead(struct hub *hub, const struct run *run, uint32_t ranks)
{
	AUTO(thread_list_fini) struct thread_list list = {0};
	TRY(thread_list_load(&list, run->path));
	double own_s = NAN;
	ARRAY_EACH(process, &list.processes)
		if (process->rank == hub->rank)
			own_s = fmax(own_s, until_finalize_s(process));
	ARRAY_EACH(process, &list.processes)
		if (process->rank != NONE && process->rank != hub->rank)
			hub->lead_s += fmax(own_s - until_finalize_s(process), 0) / (ranks - 1);
	return NULL;
}

static struct error *find_hub(struct hub *hub, const struct run_messages *messages,
			      const struct run *run)
{
	uint32_t ranks = messages->summary.ranks;
	if (ranks < LEAST_HUB_RANKS || messages->summary.is_partial)
		return NULL;
	AUTO(hub_search_fini) struct hub_search search = {.profile = &run->profile, .hub = hub};
	TRY(run_messages_visit_pairs(messages, run->path, tally_pair, &search));
	ARRAY_EACH(tally, &search.tallies) {
		double share = (double)tally->received / (double)(search.messages - tally->sent);
		if (tally->rank != NONE && tally->senders == ranks - 1 && share >= LEAST_HUB_SHARE)
			*hub = (struct hub){.rank = tally->rank,
					    .share = share,
					    .messages = tally->received + tally->sent,
					    .bytes = tally->bytes};
	}
	if (hub->rank == NONE)
		return NULL;
	TRY(mpi_calls_visit(run->path, &run->profile, add_time, &search));
	hub->others.point_to_point_s /= ranks - 1;
	hub->others.mpi_s /= ranks - 1;
	return find_lead(hub, run, ranks);
}

struct error *messages_load(struct messages *messages, const variant_list *variants)
{
	messages->run_count = variants->runs.count;
	messages->runs = xcalloc(messages->run_count, sizeof *messages->runs);
	messages->hubs = xcalloc(variants->count, sizeof *messages->hubs);
	ARRAY_EACH(run, &variants->runs)
		if (!run->imported)
			TRY(run_messages_load(&messages->runs[run - variants->runs.items],
					      run->path, &run->profile));
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		uint32_t run = variants->items[variant].first_run;
		messages->hubs[variant].rank = NONE;
		if (messages_are_counted(messages, variants, variant))
			TRY(find_hub(&messages->hubs[variant], &messages->runs[run],
				     &variants->runs.items[run]));
	}
	return NULL;
}

void messages_fini(struct messages *messages)
{
	for (uint32_t run = 0; run < messages->run_count; run++)
		run_messages_fini(&messages->runs[run]);
	free(messages->runs);
	free(messages->hubs);
}

bool messages_were_recorded(const struct messages *messages)
{
	for (uint32_t run = 0; run < messages->run_count; run++)
		if (messages->runs[run].is_recorded)
			return true;
	return false;
}

const char *messages_problem(const struct messages *messages, const variant_list *variants,
			     uint32_t variant)
{
	EACH_RUN(run, variants, variant) {
		if (variants->runs.items[run].imported)
			return "it is a table";
		if (!messages->runs[run].is_recorded)
			return "record it with --messages";
		if (messages->runs[run].summary.problem)
			return messages->runs[run].summary.problem;
	}
	return NULL;
}

bool messages_are_counted(const struct messages *messages, const variant_list *variants,
			  uint32_t variant)
{
	return !messages_problem(messages, variants, variant);
}

bool messages_lack_bytes(const struct messages *messages, const variant_list *variants,
			 uint32_t variant)
{
	EACH_RUN(run, variants, variant)
		ARRAY_EACH(site, &messages->runs[run].sites)
			if (site->row.bytes == UNKNOWN || site->row.fetched_bytes == UNKNOWN)
				return true;
	return false;
}

void traffic_matrix_fini(struct traffic_matrix *matrix)
{
	free(matrix->bytes);
	free(matrix->calls);
}

void traffic_matrix_halve(struct traffic_matrix *matrix)
{
	AUTO(traffic_matrix_fini) struct traffic_matrix fine = *matrix;
	size_t side = matrix->side = (fine.side + 1) / 2;
	matrix->ranks_per_bin *= 2;
	matrix->bytes = xcalloc(side * side, sizeof(double));
	matrix->calls = xcalloc(side * side, sizeof(double));
	for (size_t bin = 0; bin < (size_t)fine.side * fine.side; bin++) {
		size_t joined = bin / fine.side / 2 * side + bin % fine.side / 2;
		matrix->bytes[joined] += fine.bytes[bin];
		matrix->calls[joined] += fine.calls[bin];
	}
}

static void bin_pair(const struct message_pair_row *pair, void *argument)
{
	struct traffic_matrix *matrix = argument;
	if (pair->sender == NONE || pair->receiver == NONE)
		return;
	size_t bin = (size_t)(pair->sender / matrix->ranks_per_bin) * matrix->side +
		     pair->receiver / matrix->ranks_per_bin;
	matrix->bytes[bin] += (double)pair->bytes;
	matrix->calls[bin] += (double)pair->calls;
}

struct error *traffic_matrix_load(struct traffic_matrix *matrix, const struct messages *messages,
				  const variant_list *variants, uint32_t run, uint32_t most_side)
{
	uint64_t ranks = messages->runs[run].summary.ranks;
	uint64_t ranks_per_bin = ranks ? (ranks + most_side - 1) / most_side : 1;
	size_t side = (ranks + ranks_per_bin - 1) / ranks_per_bin;
	*matrix = (struct traffic_matrix){.ranks = (uint32_t)ranks,
					  .ranks_per_bin = (uint32_t)ranks_per_bin,
					  .side = (uint32_t)side,
					  .bytes = xcalloc(side * side, sizeof(double)),
					  .calls = xcalloc(side * side, sizeof(double))};
	return run_messages_visit_pairs(&messages->runs[run], variants->runs.items[run].path,
					bin_pair, matrix);
}
