// Packing what has been added up, as aggregate.h lays it out.

#include "finish/aggregate.h"
#include "finish/aggregate_state.h"

static void apply_split(struct aggregator *aggregator, const struct time_split *split)
{
	struct tally *addresses = &aggregator->addresses;
	for (uint32_t i = 0; split->scale != 1 && i < addresses->touched.count; i++) {
		uint64_t *sum = &addresses->sums[addresses->touched.items[i]];
		*sum = (uint64_t)((double)*sum * split->scale);
	}
	tally_add(addresses, aggregator->table.sizes.unknown_kernel, split->kernel_ns);
	for (int gap = 0; gap < GAPS; gap++)
		tally_add(addresses, aggregator->table.sizes.unsampled, split->gap_ns[gap]);
}

/** All the addresses of a frame have the category and the traits that @address has. */
static void add_to_categories(struct aggregator *aggregator, uint32_t address, uint64_t weight_ns)
{
	const struct address_info *info = &aggregator->table.infos[address];
	bool is_sampled = address != aggregator->table.sizes.unsampled;
	enum category category = aggregator->role == ROLE_MPI ? CATEGORY_MPI : info->category;
	// The reader spreads a thread's unsampled time over the categories of its paths.
	if (info->in_kernel && aggregator->role != ROLE_MPI)
		aggregator->categories.kernel_ns += (double)weight_ns;
	else if (is_sampled || !aggregator->path_ns)
		aggregator->categories.flat_ns[category] += (double)weight_ns;
	if (is_sampled && !aggregator->path_ns && !info->yields)
		aggregator_add_span_time(aggregator, category, false, weight_ns);
}

static void move_to_frames(struct aggregator *aggregator)
{
	const struct address_info *infos = aggregator->table.infos;
	uint64_t *sums = aggregator->addresses.sums, *frame_bits = aggregator->frame_bits;
	uint64_t *totals_ns = aggregator->totals_ns;
	struct frame_sum *frames = aggregator->frames;
	const uint32_t *touched = aggregator->addresses.touched.items;
	for (uint32_t i = 0, count = aggregator->addresses.touched.count; i < count; i++) {
		uint32_t address = touched[i], frame = infos[address].frame;
		uint64_t weight_ns = sums[address];
		sums[address] = 0;
		totals_ns[address] += weight_ns;
		frames[frame].weight_ns += weight_ns;
		frames[frame].address = address;
		frame_bits[frame / 64] |= (uint64_t)(weight_ns > 0) << frame % 64;
	}
	aggregator->addresses.touched.count = 0;
}

/** Move the thread's time to the totals, and pack it by frame. Returns the sum. */
static uint64_t flush_weights(struct aggregator *aggregator)
{
	size_t touched = aggregator->addresses.touched.count;
	move_to_frames(aggregator);
	uint64_t total_ns = 0;
	const size_t longest_pair = 15;
	buffer_truncate(&aggregator->packed, 0);
	uint8_t *start = (uint8_t *)buffer_reserve(&aggregator->packed, longest_pair * touched),
		*at = start;
	for (uint32_t word = 0, previous = 0; word <= aggregator->table.sizes.frames / 64; word++) {
		uint64_t bits = aggregator->frame_bits[word];
		for (aggregator->frame_bits[word] = 0; bits; bits &= bits - 1) {
			uint32_t frame = 64 * word + (uint32_t)__builtin_ctzll(bits);
			struct frame_sum sum = aggregator->frames[frame];
			aggregator->frames[frame].weight_ns = 0;
			at = raw_put_number(raw_put_number(at, frame - previous), sum.weight_ns);
			add_to_categories(aggregator, sum.address, sum.weight_ns);
			total_ns += sum.weight_ns;
			previous = frame;
		}
	}
	buffer_truncate(&aggregator->packed, (size_t)(at - start));
	return total_ns;
}

/** Paths miss up to a period at a thread's end, which matters where threads are short. */
static struct thread_span scale_span(const struct aggregator *aggregator,
				     const struct raw_thread *raw)
{
	struct thread_span span = aggregator->within;
	const double most = 2;
	double scale = (double)(raw->cpu_ns - raw->early_ns) / (double)aggregator->path_ns;
	if (aggregator->role == ROLE_MAIN || !aggregator->path_ns || raw->early_ns > raw->cpu_ns ||
	    scale > most)
		return span;
	span.useful_ns = (uint64_t)((double)span.useful_ns * scale);
	span.mpi_ns = (uint64_t)((double)span.mpi_ns * scale);
	return span;
}

void aggregator_put_thread(struct aggregator *aggregator, const struct raw_thread *raw, bool seen,
			   const struct time_split *split, struct buffer *answer)
{
	apply_split(aggregator, split);
	struct thread_summary row = {
		.start_ns = raw->start_ns,
		.end_ns = raw->flags & RAW_THREAD_ENDED ? raw->end_ns : 0,
		.samples = aggregator->sampled_ns ? raw->samples : 0,
		.cpu_ns = flush_weights(aggregator),
		.run_queue_ns = thread_waited_ns(aggregator->file, raw),
		.flat_period = raw->periods.flat,
		.path_period = raw->periods.paths,
		.tid = raw->tid,
		.flags = raw->flags,
		.routine = raw->start_routine ? aggregator_address(aggregator, raw->start_routine)
					      : NONE,
		.obstacle_errno = raw->obstacle_errno,
		.source = (uint8_t)raw->source,
		.obstacle = (uint8_t)raw->obstacle,
		.seen = seen,
		.sampled = aggregator->sampled_ns || split->kernel_ns ||
			   aggregator_stands_for_idle_run(aggregator, raw),
	};
	row.role = (uint8_t)aggregator->role;
	row.within = scale_span(aggregator, raw);
	memcpy(row.gap_ns, split->gap_ns, sizeof row.gap_ns);
	WIRE_PUT(answer, &row);
	wire_put_bytes(answer, raw->affinity.items, raw->affinity.count);
	wire_put_bytes(answer, aggregator->packed.bytes, aggregator->packed.length);

	buffer_truncate(&aggregator->packed, 0);
	aggregator->categories.has_faults = aggregator->file->usage.page_faults > 0;
	if (raw->source == RAW_SOURCE_TIMER)
		aggregator->categories.hidden_kernel_ns = (double)raw->system_ns;
	double category_ns[CATEGORIES];
	thread_categories_divide(&aggregator->categories, category_ns);
	for (int category = 0; category < CATEGORIES; category++)
		wire_put_number(&aggregator->packed, (uint64_t)(category_ns[category] + 0.5));
	wire_put_bytes(answer, aggregator->packed.bytes, aggregator->packed.length);
	aggregator->categories = (struct thread_categories){0};
	aggregator->sampled_ns = aggregator->path_ns = 0;
	aggregator->within = (struct thread_span){0};
	aggregator->role = ROLE_OTHER;
}

static int compare_mpi_times(const void *a, const void *b)
{
	return ORDER(((const struct mpi_time *)a)->key, ((const struct mpi_time *)b)->key);
}

void aggregator_put_process(struct aggregator *aggregator, struct buffer *answer)
{
	WIRE_PUT(answer, &aggregator->span);
	ARRAY_SORT(&aggregator->mpi_times, compare_mpi_times);
	buffer_truncate(&aggregator->packed, 0);
	ARRAY_EACH(time, &aggregator->mpi_times) {
		wire_put_number(&aggregator->packed, time->key >> 32);
		wire_put_number(&aggregator->packed, (uint32_t)time->key);
		wire_put_number(&aggregator->packed, time->weight_ns);
	}
	wire_put_bytes(answer, aggregator->packed.bytes, aggregator->packed.length);
}

void aggregator_pack_sums(struct aggregator *aggregator, struct buffer *answer)
{
	paths_pack(&aggregator->paths, answer);
	paths_fini(&aggregator->paths);
	paths_pack(&aggregator->waits, answer);
	paths_fini(&aggregator->waits);
	step_sums_pack(&aggregator->steps, answer);
	step_sums_fini(&aggregator->steps);
	event_totals_pack(&aggregator->event_totals, answer);
	event_totals_fini(&aggregator->event_totals);
	wire_put_number(answer, aggregator->subnormals.touched.count);
	ARRAY_EACH(address, &aggregator->subnormals.touched) {
		wire_put_number(answer, *address);
		wire_put_number(answer, aggregator->subnormals.sums[*address]);
	}
	tally_clear(&aggregator->subnormals);
	for (uint32_t address = 0; address < aggregator->table.sizes.addresses; address++) {
		if (!aggregator->totals_ns[address])
			continue;
		wire_put_number(answer, address);
		wire_put_number(answer, aggregator->totals_ns[address]);
		aggregator->totals_ns[address] = 0;
	}
}
