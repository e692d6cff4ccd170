#include "finish/write_messages.h"

#include "base/progress.h"
#include "base/text.h"
#include "finish/collective_waits.h"
#include "finish/message_census.h"
#include "names/libraries.h"
#include "names/runtimes.h"

#include <math.h>

_Static_assert(MESSAGE_SIZE_CLASSES == SIZE_CLASSES, "a profile has the collector's classes");

// These are wrapped in every MPI, and one of them has time in almost any program.
#define CHIEF_CALLS                                                                                \
	"MPI_Send MPI_Isend MPI_Recv MPI_Irecv MPI_Sendrecv MPI_Wait MPI_Waitall MPI_Barrier "     \
	"MPI_Bcast MPI_Reduce MPI_Allreduce MPI_Alltoall MPI_Alltoallv"

/** One call from one address, over all ranks. */
struct site_sums {
	const char *call;
	uint32_t address; // or NONE
	uint32_t flags;
	uint32_t ranks;
	const struct process *last_process;
	uint64_t bytes;
	uint64_t calls[SIZE_CLASSES];
	uint64_t path_ns;
	uint64_t timed_calls;
	double timed_ns;
	double own_ns; // NAN if some of its series have no estimate
};

struct adding {
	struct profile_builder *builder;
	struct message_census census;
	struct collective_waits waits;
	struct interner calls;
	ARRAY(struct site_sums) sites;
	struct map by_place; // from {call, address}
	uint32_t ranks;
};

static void adding_fini(struct adding *adding)
{
	message_census_fini(&adding->census);
	collective_waits_fini(&adding->waits);
	interner_fini(&adding->calls);
	free(adding->sites.items);
	map_fini(&adding->by_place);
}

static void take_census(struct adding *adding)
{
	const struct profile_builder *builder = adding->builder;
	ARRAY_EACH(selected, &builder->selected) {
		AUTO(raw_messages_fini) struct raw_messages messages = {0};
		bool is_sound = raw_messages_read(&messages, builder->run, selected->process->file);
		message_census_add(&adding->census, selected->process, is_sound ? &messages : NULL);
		if (is_sound)
			collective_waits_add(
				&adding->waits,
				message_census_launch(&adding->census, selected->process),
				&messages);
	}
}

static void add_sites(struct adding *adding, const struct process *process,
		      const struct raw_messages *messages)
{
	struct profile_builder *builder = adding->builder;
	AUTO_ARRAY index_list modules = {0};
	ARRAY_EACH(module, &messages->modules)
		ARRAY_PUSH(&modules, module_of_file(&builder->resolver, builder->run, module));
	AUTO_ARRAY index_list places = {0};
	ARRAY_EACH(site, &messages->sites) {
		uint32_t call = interner_number(&adding->calls, site->call);
		uint32_t address =
			site->module >= modules.count
				? NONE
				: resolver_address(&builder->resolver, modules.items[site->module],
						   site->address);
		uint32_t *index = map_at(&adding->by_place, map_pair(call, address));
		if (*index == NONE)
			*index = ARRAY_PUSH(
				&adding->sites,
				(struct site_sums){.call = adding->calls.strings.items[call],
						   .address = address});
		ARRAY_PUSH(&places, *index);
		struct site_sums *sums = &adding->sites.items[*index];
		sums->ranks += sums->last_process != process;
		sums->last_process = process;
		sums->flags |= site->flags;
		sums->bytes += site->bytes;
		for (int i = 0; i < SIZE_CLASSES; i++)
			sums->calls[i] += site->calls[i];
	}
	uint32_t launch = message_census_launch(&adding->census, process);
	ARRAY_EACH(timing, &messages->timings) {
		if (timing->site >= places.count || !timing->calls)
			continue;
		struct site_sums *sums = &adding->sites.items[places.items[timing->site]];
		sums->timed_calls += timing->calls;
		sums->timed_ns += (double)timing->ns;
		sums->own_ns += (double)timing->calls *
				collective_waits_own_ns(&adding->waits, launch,
							&messages->series.items[timing->series]);
	}
}

static int compare_partners(const void *a, const void *b)
{
	const struct raw_partner *left = a, *right = b;
	return ORDER(map_pair(left->rank, left->route), map_pair(right->rank, right->route));
}

static void write_pairs(struct adding *adding, const struct process *process,
			struct raw_messages *messages)
{
	static const enum pair_kind kinds[MESSAGE_ROUTES] = {[ROUTE_POINT_TO_POINT] =
								     PAIR_POINT_TO_POINT,
							     [ROUTE_PUT] = PAIR_ONE_SIDED,
							     [ROUTE_GET] = PAIR_ONE_SIDED,
							     [ROUTE_COLLECTIVE] = PAIR_COLLECTIVE};
	uint32_t launch = message_census_launch(&adding->census, process);
	uint32_t offset = (uint32_t)process->rank_offset;
	uint32_t own = messages->rank < messages->ranks ? messages->rank + offset : NONE;
	if (messages->ranks + offset > adding->ranks)
		adding->ranks = messages->ranks + offset;
	ARRAY_SORT(&messages->partners, compare_partners);
	ARRAY_EACH(partner, &messages->partners) {
		// Each thread has listed its own partners.
		if (partner + 1 < messages->partners.items + messages->partners.count &&
		    compare_partners(partner, partner + 1) == 0) {
			partner[1].calls += partner->calls;
			partner[1].bytes += partner->bytes;
			continue;
		}
		uint32_t other = partner->rank < messages->ranks ? partner->rank + offset : NONE;
		uint32_t host = message_census_host(&adding->census, launch, partner->rank);
		bool is_fetched = partner->route == ROUTE_GET;
		profile_write_message_pair(
			adding->builder->writer,
			&(struct message_pair_row){
				.sender = is_fetched ? other : own,
				.receiver = is_fetched ? own : other,
				.kind = kinds[partner->route],
				.same_host = host == NONE ? NONE : host == process->host,
				.calls = partner->calls,
				.bytes = partner->bytes});
	}
}

static void add_sampled_time(struct adding *adding)
{
	const struct profile_builder *builder = adding->builder;
	ARRAY_EACH(node, &builder->paths.nodes) {
		if (node->mpi_call == NONE || !node->self_ns)
			continue;
		AUTO_FREE char *name =
			mpi_call_name(resolver_outermost(&builder->resolver, node->mpi_call)->name);
		uint32_t call = name ? interner_find(&adding->calls, name) : NONE;
		uint32_t site = map_get(&adding->by_place, map_pair(call, node->mpi_caller));
		if (site != NONE)
			adding->sites.items[site].path_ns += node->self_ns;
	}
}

/**
 * A call that some path shows to have reached MPI without a wrapper, or NULL. A program can do that
 * with an address that it looked up before MPI_Init, in a library that it loaded itself.
 */
static char *find_bypassed_call(const struct profile_builder *builder)
{
	ARRAY_EACH(node, &builder->paths.nodes) {
		if (node->mpi_call != node->address || !node->complete)
			continue;
		const struct profile_function *function =
			resolver_outermost(&builder->resolver, node->address);
		const char *module =
			profile_module_name(&builder->profile->modules.items[function->module]);
		bool is_from_program = node->parent != NONE &&
				       builder->paths.nodes.items[node->parent].mpi_call == NONE;
		AUTO_FREE char *call = is_from_program && library_is_main_mpi(module)
					       ? mpi_call_name(function->name)
					       : NULL;
		if (call && is_one_of(call, strlen(call), CHIEF_CALLS))
			return TAKE(call);
	}
	return NULL;
}

static void write_site(struct profile_builder *builder, const struct site_sums *sums)
{
	uint64_t calls = 0;
	int classes = SIZE_CLASSES;
	while (classes && !sums->calls[classes - 1])
		classes--;
	AUTO_BUFFER struct buffer sizes = {0};
	for (int i = 0; i < classes; i++) {
		wire_put_number(&sizes, sums->calls[i]);
		calls += sums->calls[i];
	}
	if (!calls)
		return;
	const struct address *address =
		sums->address == NONE ? NULL : &builder->resolver.addresses.items[sums->address];
	uint64_t bytes = sums->flags & MESSAGE_SITE_LACKS_BYTES ? UNKNOWN : sums->bytes;
	bool fetches = sums->flags & MESSAGE_SITE_FETCHES;
	bool is_timed =
		sums->timed_calls == calls && !isnan(sums->own_ns) && sums->timed_ns < 0x1p63;
	profile_write_message_site(
		builder->writer,
		&(struct message_site_row){
			.call = sums->call,
			.frame = address ? address->frame : NONE,
			.file = address ? address->file : NULL,
			.line = address ? address->line : 0,
			.ranks = sums->ranks,
			.is_send = sums->flags & MESSAGE_SITE_TO_PARTNER,
			.calls = calls,
			.bytes = fetches ? 0 : bytes,
			.fetched_bytes = fetches ? bytes : 0,
			.sizes = cursor_over(&sizes),
			.path_ns = sums->path_ns,
			.timed_ns = is_timed ? (uint64_t)sums->timed_ns : UNKNOWN,
			.waiting_ns = is_timed ? (uint64_t)fmax(sums->timed_ns - sums->own_ns, 0)
					       : UNKNOWN});
}

void write_messages(struct profile_builder *builder)
{
	bool was_asked = false;
	ARRAY_EACH(selected, &builder->selected)
		was_asked |= selected->process->has_messages;
	if (!was_asked)
		return;
	AUTO(adding_fini) struct adding adding = {.builder = builder};
	take_census(&adding);
	AUTO_FREE char *bypassed = find_bypassed_call(builder);
	AUTO_FREE char *problem = message_census_judge(&adding.census, bypassed, builder->profile);
	uint32_t count = problem ? 0 : adding.census.counted.count;
	for (uint32_t i = 0; i < count && !problem; i++) {
		const struct process *process = adding.census.counted.items[i];
		AUTO(raw_messages_fini) struct raw_messages messages = {0};
		progress_report("adding up messages", i, count);
		if (raw_messages_read(&messages, builder->run, process->file)) {
			add_sites(&adding, process, &messages);
			write_pairs(&adding, process, &messages);
		} else {
			problem = xstrdup("a file of counts changed while the run was finished");
		}
	}
	add_sampled_time(&adding);
	ARRAY_EACH(sums, &adding.sites)
		write_site(builder, sums);
	bool is_partial = false;
	ARRAY_EACH(launch, &adding.census.launches)
		is_partial |= launch->counted_ranks < launch->ranks;
	profile_write_message_run(builder->writer,
				  &(struct message_run_row){.problem = problem,
							    .ranks = adding.ranks,
							    .is_partial = is_partial});
}
