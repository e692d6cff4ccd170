// Walking a file's threads, and adding up their samples.

#include "finish/aggregate.h"
#include "finish/aggregate_state.h"
#include "finish/idle_pools.h"
#include "profile/launches.h"

// A worker that holds more path nodes than this sends them to the leader early, to bound its
// memory.
#define MAX_HELD_NODES (1u << 18)

struct aggregator *aggregator_new(const struct buffer *table, const char *own_boot)
{
	struct aggregator *aggregator = xcalloc(1, sizeof *aggregator);
	address_table_init(&aggregator->table, table);
	const struct address_table_sizes *sizes = &aggregator->table.sizes;
	aggregator->own_boot = own_boot;
	aggregator->paths.infos = aggregator->waits.infos = aggregator->table.infos;
	aggregator->steps.table = &aggregator->table;
	aggregator->totals_ns = xcalloc(sizes->addresses, sizeof *aggregator->totals_ns);
	aggregator->subnormals = tally_new(sizes->addresses);
	aggregator->addresses = tally_new(sizes->addresses);
	aggregator->frames = xcalloc(sizes->frames, sizeof *aggregator->frames);
	aggregator->frame_bits = xcalloc(sizes->frames / 64 + 1, sizeof *aggregator->frame_bits);
	return aggregator;
}

void aggregator_free(struct aggregator *aggregator)
{
	step_sums_fini(&aggregator->steps);
	address_table_fini(&aggregator->table);
	paths_fini(&aggregator->paths);
	paths_fini(&aggregator->waits);
	standstill_fini(&aggregator->standstill);
	resolved_dictionary_fini(&aggregator->file_dictionary);
	resolved_dictionary_fini(&aggregator->chunk_dictionary);
	free(aggregator->totals_ns);
	tally_fini(&aggregator->subnormals);
	event_totals_fini(&aggregator->event_totals);
	short_threads_fini(&aggregator->short_threads);
	free(aggregator->origins.items);
	map_fini(&aggregator->mpi_calls);
	free(aggregator->mpi_times.items);
	raw_samples_fini(&aggregator->samples);
	free(aggregator->unresolved.items);
	tally_fini(&aggregator->addresses);
	free(aggregator->frames);
	free(aggregator->frame_bits);
	free(aggregator->packed.bytes);
	free(aggregator);
}

void aggregator_add_span_time(struct aggregator *aggregator, enum category category, bool is_serial,
			      uint64_t weight_ns)
{
	if (category == CATEGORY_MPI) {
		aggregator->within.mpi_ns += weight_ns;
	} else if (category != CATEGORY_OPENMP) {
		aggregator->within.useful_ns += weight_ns;
		aggregator->within.serial_ns +=
			is_serial && aggregator->role == ROLE_MAIN ? weight_ns : 0;
	}
}

static void add_path(struct aggregator *aggregator, const struct raw_leaf *seen,
		     struct path_node *node)
{
	node->self_ns += seen->weight_ns;
	aggregator->path_ns += seen->weight_ns;
	enum category own = node->own_category;
	aggregator->categories.path_ns[own][node->category] += (double)seen->weight_ns;
	aggregator->chunk_categories.path_ns[own][node->category] += (double)seen->weight_ns;
	uint64_t within_ns = aggregator->role == ROLE_MPI
				     ? 0
				     : mpi_span_take(&aggregator->span, seen, node->mpi_phase);
	// A path that is cut short may have come through a parallel region.
	if (!node->idles || node->category == CATEGORY_MPI)
		aggregator_add_span_time(aggregator, node->category,
					 node->complete && !node->in_region, within_ns);
	if (node->mpi_call == NONE)
		return;

	uint64_t key = map_pair(node->mpi_call, node->mpi_caller + 1);
	uint32_t *index = map_at(&aggregator->mpi_calls, key);
	if (*index == NONE)
		*index = ARRAY_PUSH(&aggregator->mpi_times, (struct mpi_time){key, 0});
	aggregator->mpi_times.items[*index].weight_ns += seen->weight_ns;
}

/** Move all the current samples to the first location, and drop their paths. */
static void withhold(struct raw_samples *samples)
{
	ARRAY_EACH(entry, &samples->flat)
		entry->location = 0;
	ARRAY_EACH(entry, &samples->own_timed)
		entry->location = 0;
	samples->leaves.count = 0;
}

static void add_flat(struct aggregator *aggregator, const struct located *locations)
{
	uint64_t own_ns[OWN_KERNEL + 1] = {0};
	const raw_entry_list flat = aggregator->samples.flat;
	tally_reserve(&aggregator->addresses, flat.count);
	struct tally addresses = aggregator->addresses; // A local copy can stay in registers.
	for (uint32_t i = 0; i < flat.count; i++) {
		struct raw_entry entry = flat.items[i];
		struct located located = locations[entry.location];
		tally_add_reserved(&addresses, located.address, entry.weight_ns);
		own_ns[located.own] += entry.weight_ns;
	}
	aggregator->addresses = addresses;
	for (int own = 0; own <= OWN_KERNEL; own++)
		aggregator->sampled_ns += own_ns[own];
	for (int own = 0; own < CATEGORIES; own++)
		aggregator->chunk_categories.flat_ns[own] = (double)own_ns[own];
	aggregator->chunk_categories.kernel_ns = (double)own_ns[OWN_KERNEL];
}

static void add_samples(struct aggregator *aggregator, const struct raw_thread *thread,
			const struct raw_chunk *chunk)
{
	ARRAY_EACH(entry, &aggregator->samples.event_totals)
		event_totals_add(
			&aggregator->event_totals, entry->event,
			aggregator->table.infos[aggregator_address(aggregator, entry->location)]
				.frame,
			entry->count);
	if (chunk->content == RAW_HOLDS_SUBNORMALS && !aggregator->is_withheld)
		ARRAY_EACH(flat, &aggregator->samples.flat)
			tally_add(&aggregator->subnormals,
				  aggregator->resolved->locations.items[flat->location].address,
				  flat->weight_ns);
	if (chunk->content != RAW_HOLDS_SAMPLES)
		return;
	aggregator->chunk_categories =
		(struct thread_categories){.has_faults = aggregator->file->usage.page_faults > 0};
	const struct located unsampled =
		aggregator_locate(aggregator, aggregator->table.sizes.unsampled);
	const struct located *locations =
		aggregator->is_withheld ? &unsampled : aggregator->resolved->locations.items;
	if (aggregator->is_withheld)
		withhold(&aggregator->samples);
	// The leaves are renumbered to the worker's tree first, so that their nodes are in the
	// cache by the time that they are needed.
	ARRAY_EACH(leaf, &aggregator->samples.leaves) {
		leaf->node = aggregator_path(aggregator, &aggregator->paths, leaf->node);
		__builtin_prefetch(&aggregator->paths.nodes.items[leaf->node]);
	}
	add_flat(aggregator, locations);
	ARRAY_EACH(leaf, &aggregator->samples.leaves)
		add_path(aggregator, leaf, &aggregator->paths.nodes.items[leaf->node]);
	step_sums_add(&aggregator->steps,
		      &(struct timed_chunk){
			      .samples = &aggregator->samples,
			      .locations = locations,
			      .sums = &aggregator->chunk_categories,
			      .time_ns = (int64_t)chunk->time_ns - aggregator->task->origin_ns,
			      .bin = aggregator->task->bin,
			      .is_mpi_thread = aggregator->role == ROLE_MPI,
			      .hides_kernel = thread->source == RAW_SOURCE_PERF_USER});
}

static void begin_file(struct aggregator *aggregator, struct raw_file *file)
{
	aggregator->file = file;
	event_totals_begin_file(&aggregator->event_totals, file);
	short_threads_begin(&aggregator->short_threads, file,
			    aggregator->table.sizes.has_short_processes);
	uint32_t finalize_ms = (uint32_t)raw_fact_number(file, "finalize_ms", 0);
	aggregator->span =
		(struct mpi_span){.first_in_finalize_ms = finalize_ms, .last_ms = finalize_ms};
	aggregator->mpi_times.count = 0;
	aggregator->main_unnamed_ns = aggregator->team_busy_ns = 0;
	aggregator_resolve_file(aggregator);
	map_clear(&aggregator->mpi_calls);
}

static struct error *find_span_bounds(struct aggregator *aggregator,
				      const struct raw_thread *thread)
{
	ARRAY_EACH(chunk, &thread->chunks) {
		if (chunk->content != RAW_HOLDS_SAMPLES)
			continue;
		TRY(aggregator_read_samples(aggregator, chunk));
		ARRAY_EACH(leaf, &aggregator->samples.leaves)
			mpi_span_bound(&aggregator->span, leaf,
				       aggregator->resolved->mpi_phases.items[leaf->node]);
	}
	return NULL;
}

static enum thread_role role_of(struct aggregator *aggregator, const struct raw_thread *thread)
{
	if (thread->flags & RAW_THREAD_MAIN)
		return ROLE_MAIN;
	return thread->start_routine
		       ? aggregator->table
				 .infos[aggregator_address(aggregator, thread->start_routine)]
				 .role
		       : ROLE_OTHER;
}

/** Threads sort with the main one first, then in order of creation, as OpenMP numbers them. */
static int compare_threads(const void *a, const void *b)
{
	const struct raw_thread *left = a, *right = b;
	int order = ORDER(right->flags & RAW_THREAD_MAIN, left->flags & RAW_THREAD_MAIN);
	if (!order)
		order = ORDER(left->tid, right->tid);
	return order ? order : ORDER(left->start_ns, right->start_ns);
}

static struct time_split split_time(struct aggregator *aggregator, const struct raw_thread *thread,
				    int64_t rate_hz)
{
	if (aggregator->is_withheld) {
		tally_clear(&aggregator->addresses);
		// What it did is unknown, but not that it worked.
		aggregator_add_span_time(aggregator,
					 aggregator->role == ROLE_MPI ? CATEGORY_MPI
								      : CATEGORY_APPLICATION,
					 false, thread->cpu_ns);
		return (struct time_split){.scale = 1, .gap_ns[GAP_WITHHELD] = thread->cpu_ns};
	}
	struct time_split split = split_thread_time(
		thread, aggregator->sampled_ns, rate_hz > 0 ? 1000000000u / (uint64_t)rate_hz : 0);
	short_threads_even_out(&aggregator->short_threads, thread, &aggregator->addresses, &split);
	return split;
}

struct error *aggregator_add_file(struct aggregator *aggregator, struct raw_file *file,
				  const struct pass_task *task, struct buffer *answer)
{
	aggregator->task = task;
	begin_file(aggregator, file);
	ARRAY_SORT(&file->threads, compare_threads);
	if (file->threads.count && aggregator->table.sizes.has_mpi_phases)
		TRY(find_span_bounds(aggregator, file->threads.items));
	struct file_totals totals = file_totals_of(file);
	wire_put_number(answer, file->threads.count + totals.has_unseen_threads);

	int64_t rate_hz = raw_fact_number(file, "rate_hz", 0);
	uint64_t unseen_ns = totals.cpu_ns;
	ARRAY_EACH(thread, &file->threads) {
		aggregator->role = role_of(aggregator, thread);
		aggregator->is_withheld =
			short_threads_withhold(&aggregator->short_threads, thread);
		event_totals_begin_thread(
			&aggregator->event_totals, thread,
			aggregator->table.infos[aggregator->table.sizes.unsampled].frame);
		aggregator->steps.surplus_ns = 0;
		ARRAY_EACH(chunk, &thread->chunks) {
			if (chunk->content == RAW_HOLDS_BLOCKED)
				continue;
			TRY(aggregator_read_samples(aggregator, chunk));
			add_samples(aggregator, thread, chunk);
		}
		if (aggregator->role == ROLE_OTHER && thread->start_routine &&
		    idle_pool_holds(&aggregator->table, thread,
				    aggregator_address(aggregator, thread->start_routine),
				    &aggregator->addresses))
			aggregator->role = ROLE_IDLE;
		struct time_split split = split_time(aggregator, thread, rate_hz);
		if ((aggregator->sampled_ns || split.kernel_ns) &&
		    thread_is_worker(aggregator->role, thread->cpu_ns,
				     aggregator->table.sizes.longest_thread_ns))
			TRY(aggregator_add_worker_waits(aggregator, thread));
		else
			TRY(aggregator_add_unsampled_waits(aggregator, thread));
		aggregator_put_thread(aggregator, thread, true, &split, answer);
		unseen_ns -= thread->cpu_ns;
	}
	if (totals.has_unseen_threads)
		aggregator_put_thread(
			aggregator, &(struct raw_thread){.start_ns = totals.start_ns}, false,
			&(struct time_split){.gap_ns[GAP_UNSEEN_THREAD] = unseen_ns}, answer);
	aggregator_add_main_waits(aggregator);
	aggregator_put_process(aggregator, answer);

	if (aggregator->paths.nodes.count + aggregator->waits.nodes.count > MAX_HELD_NODES)
		aggregator_pack_sums(aggregator, answer);
	return aggregator->changed ? error_new("it changed while it was read") : NULL;
}
