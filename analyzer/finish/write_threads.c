#include "finish/write_threads.h"

#include "finish/aggregate.h"
#include "finish/idle_pools.h"
#include "finish/short_threads.h"
#include "profile/launches.h"

#include <math.h>

_Static_assert(RAW_MAX_CPUS == PROFILE_MAX_CPUS, "a profile holds whole affinity masks");

void profile_builder_init(struct profile_builder *builder, const struct processes *processes,
			  struct address_set *address_set, const char *run, struct profile *profile,
			  struct profile_writer *writer)
{
	*builder = (struct profile_builder){.processes = processes,
					    .address_set = address_set,
					    .profile = profile,
					    .run = run,
					    .writer = writer};
	profile->summary.run_queue_ns = UNKNOWN;
	resolver_init(&builder->resolver, profile);
	time_axis_init(&builder->axis, processes);
	builder->steps.table = &builder->table;
	builder->widths = xcalloc(processes->hosts.count, sizeof *builder->widths);
}

void profile_builder_fini(struct profile_builder *builder)
{
	for (uint32_t host = 0; host < builder->processes->hosts.count; host++)
		width_fini(&builder->widths[host]);
	free(builder->widths);
	free(builder->program_ns.items);
	free(builder->selected.items);
	paths_fini(&builder->paths);
	paths_fini(&builder->waits);
	step_sums_fini(&builder->steps);
	time_axis_fini(&builder->axis);
	event_totals_fini(&builder->event_totals);
	address_table_fini(&builder->table);
	free(builder->packed_table.bytes);
	resolver_fini(&builder->resolver);
}

/** Returns the longest period of the thread's paths, or 0 if its rates never fell. */
static uint32_t write_thread(struct profile_builder *builder, uint32_t process_id, uint32_t id,
			     struct cursor *answer)
{
	static const char *const source_names[] = {"none", "perf-kernel", "perf-user", "timer"};
	const struct process *process = builder->selected.items[process_id].process;
	struct thread_summary row;
	WIRE_TAKE(answer, &row);
	struct cursor affinity = cursor_bytes(answer);
	struct cursor weights = cursor_bytes(answer);
	struct cursor categories = cursor_bytes(answer);

	uint64_t end_ns = row.end_ns ? row.end_ns : process->end_ns;
	struct profile_summary *summary = &builder->profile->summary;
	if (row.sampled &&
	    thread_is_worker(row.role, row.cpu_ns, builder->processes->longest_thread_ns)) {
		width_add_worker(&builder->widths[process->host], row.start_ns,
				 worker_handover_ns(row.role, row.start_ns, end_ns), affinity.at,
				 affinity.left);
		if (row.run_queue_ns != UNKNOWN)
			summary->run_queue_ns =
				row.run_queue_ns +
				(summary->run_queue_ns == UNKNOWN ? 0 : summary->run_queue_ns);
	}
	if (row.seen)
		engines_note(&builder->engines, process, &row);
	for (int gap = 0; gap < GAPS; gap++)
		builder->gap_ns[gap] += row.gap_ns[gap];
	builder->total_ns += row.cpu_ns;
	summary->threads += row.sampled;
	summary->samples += row.samples;
	period_sums_add(&builder->periods, &row, process->path_rate_hz);

	uint64_t origin_ns = builder->processes->hosts.items[process->host].start_ns;
	struct thread_row db_row = {
		.id = id,
		.process = process_id,
		.tid = row.tid,
		.role = row.role,
		.start_routine = row.routine,
		.start_ns = row.start_ns - origin_ns,
		.end_ns = end_ns - origin_ns,
		.affinity = affinity,
		.source = source_names[row.source],
		.samples = row.samples,
		.cpu_ns = row.cpu_ns,
		.useful_ns = row.within.useful_ns,
		.serial_ns = row.within.serial_ns,
		.mpi_ns = row.within.mpi_ns,
		.categories = categories,
		.weights = weights,
		.run_queue_ns = row.run_queue_ns,
	};
	profile_write_thread(builder->writer, &db_row);
	return row.path_period.longest_ns;
}

static void write_process(struct profile_builder *builder, uint32_t id, struct cursor *answer)
{
	static const char *const end_names[] = {NULL,   "exit",      "signal",
						"exec", "mpi_abort", "duration"};
	const struct process *process = builder->selected.items[id].process;
	uint32_t threads = (uint32_t)cursor_number(answer, process->thread_rows);
	double last_period_ms = 0; // of the main thread, which comes first
	for (uint32_t i = 0; i < threads; i++) {
		uint32_t period_ns = write_thread(
			builder, id, builder->selected.items[id].first_thread + i, answer);
		last_period_ms = i ? last_period_ms : period_ns / 1e6;
	}

	struct mpi_span span;
	WIRE_TAKE(answer, &span);
	uint32_t program = address_set_module(builder->address_set, process->executable);
	if (program != NONE) {
		ARRAY_EXTEND(&builder->program_ns, program + 1);
		builder->program_ns.items[program] += process->cpu_ns + 1;
	}
	uint64_t origin_ns = builder->processes->hosts.items[process->host].start_ns;
	uint64_t start_ns = process->start_ns - origin_ns;
	struct cursor mpi_calls = cursor_bytes(answer);
	// A sample stands for the period before it.
	double half_period_ms =
		process->path_rate_hz > 0 ? 500.0 / (double)process->path_rate_hz : 0;
	double begin_ms = fmax(span.first_ms - half_period_ms, span.last_in_init_ms);
	double end_ms = fmin(span.last_ms + fmax(half_period_ms, last_period_ms / 2),
			     span.first_in_finalize_ms
				     ? span.first_in_finalize_ms
				     : (double)(process->end_ns - process->start_ns) / 1e6);
	bool saw_init = span.last_in_init_ms && span.first_ms;
	// A pause has no samples to show that it began after MPI_Init, and must lie within the
	// span.
	if (process->first_pause_ms >= span.last_in_init_ms)
		begin_ms = fmin(begin_ms, (double)process->first_pause_ms);
	double paused_ns = process->finalize_paused_ns >= 0 ? (double)process->finalize_paused_ns
							    : (double)process->paused_ns;
	if (saw_init)
		paused_ns = process->first_pause_ms >= 0
				    ? paused_ns - (double)process->delay_ms * 1e6
				    : 0;
	bool saw_end = process->path_rate_hz && span.last_ms &&
		       (mpi_calls.left || span.first_in_finalize_ms);
	struct process_row db_row = {
		.id = id,
		.host = process->host,
		.pid = process->pid >= 0 ? (uint64_t)process->pid : UNKNOWN,
		.rank = process->rank >= 0 ? (uint32_t)(process->rank + process->rank_offset)
					   : NONE,
		.size = process->size >= 0 ? (uint64_t)process->size : UNKNOWN,
		.launch = process->launch,
		.module = program,
		.start_ns = start_ns,
		.end_ns = process->end_ns - origin_ns,
		.paused_ns = process->paused_ns,
		.ending = end_names[process->end],
		.ending_detail = process->end ? process->end_detail : UNKNOWN,
		.init_end_ns = saw_init ? start_ns + (uint64_t)(begin_ms * 1e6) : UNKNOWN,
		.finalize_start_ns = saw_end ? start_ns + (uint64_t)(end_ms * 1e6) : UNKNOWN,
		.mpi_calls = mpi_calls,
		.mpi_paused_ns = (uint64_t)fmax(paused_ns, 0),
	};
	profile_write_process(builder->writer, &db_row);
}

static void add_sums(struct profile_builder *builder, struct cursor *answer)
{
	paths_merge(&builder->paths, answer);
	paths_merge(&builder->waits, answer);
	step_sums_merge(&builder->steps, answer);
	event_totals_merge(&builder->event_totals, answer);
	for (uint64_t left = cursor_number(answer, answer->left); left; left--) {
		uint64_t id = cursor_number(answer, builder->resolver.addresses.count - 1);
		builder->resolver.addresses.items[id].subnormal_ns +=
			cursor_number(answer, UINT64_MAX);
	}
	while (answer->left) {
		struct address *address = &builder->resolver.addresses.items[cursor_number(
			answer, builder->resolver.addresses.count - 1)];
		uint64_t weight_ns = cursor_number(answer, UINT64_MAX);
		address->self_ns += weight_ns;
		builder->profile->frames.items[address->frame].self_ns += weight_ns;
	}
}

static void collect(void *builder, uint32_t index, struct cursor *answer)
{
	if (index != NONE)
		write_process(builder, index, answer);
	if (answer->left)
		add_sums(builder, answer);
}

struct error *write_threads(struct profile_builder *builder, const struct worker_pool *pool,
			    const char *own_boot)
{
	const struct time_axis *axis = &builder->axis;
	struct address_table_sizes sizes = {.longest_thread_ns =
						    builder->processes->longest_thread_ns,
					    .step_ns = axis->step_ns,
					    .steps = axis->steps};
	uint64_t short_processes = 0;
	ARRAY_EACH(process, &builder->processes->all) {
		sizes.has_waits |= process->has_waits;
		short_processes += process->selected && process->is_short;
	}
	sizes.has_short_processes = short_processes >= MANY_SHORT_THREADS;
	TRY(address_set_resolve(builder->address_set, &builder->resolver, builder->run, sizes,
				&builder->packed_table));
	address_table_init(&builder->table, &builder->packed_table);
	idle_pools_mark(&builder->resolver, (struct address_info *)builder->table.infos);
	builder->paths.infos = builder->waits.infos = builder->table.infos;

	struct pass pass = {
		.settings = {PASS_AGGREGATE, builder->run, own_boot, builder->packed_table},
		.stage = "adding up",
		.collect = collect,
		.leader = builder};
	uint32_t threads = 0;
	ARRAY_EACH(process, &builder->processes->all) {
		if (!process->selected)
			continue;
		ARRAY_PUSH(&pass.tasks,
			   (struct pass_task){
				   .file = process->file,
				   .known_size = process->file_size,
				   .known_intact =
					   !process->damaged_bytes && !process->is_from_summary,
				   .trusts_summary = process->is_from_summary,
				   .is_thorough = process->damaged_bytes > 0,
				   .bin = axis->bin_by_process[process -
							       builder->processes->all.items],
				   .origin_ns = axis->origins_ns[process->host]});
		ARRAY_PUSH(&builder->selected, (struct selected){process, threads});
		threads += process->thread_rows;
	}
	struct error *error = pass_run(&pass, pool);
	builder->was_misled = pass.was_misled;
	TRY(error);

	paths_sort(&builder->paths);
	paths_sort(&builder->waits);
	struct profile_summary *summary = &builder->profile->summary;
	ARRAY_EACH(node, &builder->paths.nodes) {
		summary->path_ns += node->self_ns;
		summary->complete_path_ns += node->complete ? node->self_ns : 0;
	}
	return NULL;
}
