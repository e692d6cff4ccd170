#include "finish/ingest.h"

#include "finish/digest.h"
#include "profile/schema.h"

#include <math.h>

void ingest_init(struct ingest *ingest, const struct survey *survey, struct census *census,
		 const char *run, struct profile *profile, struct profile_writer *writer)
{
	*ingest = (struct ingest){
		.survey = survey, .census = census, .profile = profile, .writer = writer};
	resolver_init(&ingest->resolver, profile, run);
	ingest->widths = xcalloc(survey->hosts.count, sizeof *ingest->widths);
}

void ingest_fini(struct ingest *ingest)
{
	for (uint32_t host = 0; host < ingest->survey->hosts.count; host++)
		width_fini(&ingest->widths[host]);
	free(ingest->widths);
	free(ingest->program_ns.items);
	free(ingest->selected.items);
	paths_fini(&ingest->paths);
	counts_fini(&ingest->counts);
	dictionary_fini(&ingest->dictionary);
	free(ingest->packed_dictionary.bytes);
	resolver_fini(&ingest->resolver);
}

static struct value next_blob(struct cursor *answer)
{
	struct cursor bytes = cursor_bytes(answer);
	return value_blob(bytes.at, bytes.left);
}

static void write_thread(struct ingest *ingest, uint32_t process_id, uint32_t id,
			 struct cursor *answer)
{
	static const char *const source_names[] = {"none", "perf-kernel", "perf-user", "timer"};
	const struct survey_process *process = ingest->selected.items[process_id].process;
	struct thread_row row;
	WIRE_TAKE(answer, &row);
	struct value affinity = next_blob(answer);
	struct value weights = next_blob(answer);
	struct value categories = next_blob(answer);

	uint64_t end_ns = row.end_ns ? row.end_ns : process->end_ns;
	bool works = row.role == ROLE_OTHER ? row.cpu_ns >= ingest->survey->longest_thread_ns / 100
					    : row.role != ROLE_MPI;
	if (row.samples && works)
		width_add_worker(&ingest->widths[process->host], row.start_ns, end_ns,
				 affinity.bytes, affinity.number);
	if (row.seen)
		engines_note(&ingest->engines, process, &row);
	for (int gap = 0; gap < GAPS; gap++)
		ingest->gap_ns[gap] += row.gap_ns[gap];
	ingest->total_ns += row.cpu_ns;
	ingest->profile->summary.threads += row.samples > 0;
	ingest->profile->summary.samples += row.samples;

	uint64_t origin_ns = ingest->survey->hosts.items[process->host].start_ns;
	PROFILE_INSERT(ingest->writer, "thread", value_number(id), value_number(process_id),
		       value_number_if(row.tid, row.tid), value_text(thread_role_names[row.role]),
		       value_index(row.routine), value_number(row.start_ns - origin_ns),
		       value_number(end_ns - origin_ns), affinity,
		       value_text(source_names[row.source]), value_number(row.samples),
		       value_number(row.cpu_ns), value_number(row.within.useful_ns),
		       value_number(row.within.serial_ns), value_number(row.within.mpi_ns),
		       categories, weights);
}

static void write_process(struct ingest *ingest, uint32_t id, struct cursor *answer)
{
	static const char *const end_names[] = {NULL,   "exit",      "signal",
						"exec", "mpi_abort", "duration"};
	const struct survey_process *process = ingest->selected.items[id].process;
	uint32_t threads = (uint32_t)cursor_number(answer, process->thread_rows);
	for (uint32_t i = 0; i < threads; i++)
		write_thread(ingest, id, ingest->selected.items[id].first_thread + i, answer);

	struct span span;
	WIRE_TAKE(answer, &span);
	uint32_t program = census_module(ingest->census, process->executable);
	if (program != NONE) {
		ARRAY_EXTEND(&ingest->program_ns, program + 1);
		ingest->program_ns.items[program] += process->cpu_ns + 1;
	}
	uint64_t origin_ns = ingest->survey->hosts.items[process->host].start_ns;
	uint64_t start_ns = process->start_ns - origin_ns;
	struct value mpi_calls = next_blob(answer);
	// A sample stands for the period before it.
	double half_period_ms =
		process->path_rate_hz > 0 ? 500.0 / (double)process->path_rate_hz : 0;
	double begin_ms = fmax(span.first_ms - half_period_ms, span.last_in_init_ms);
	double end_ms = fmin(span.last_ms + half_period_ms,
			     span.first_in_finalize_ms
				     ? span.first_in_finalize_ms
				     : (double)(process->end_ns - process->start_ns) / 1e6);
	PROFILE_INSERT(ingest->writer, "process", value_number(id), value_number(process->host),
		       value_number_if(process->pid >= 0, (uint64_t)process->pid),
		       value_number_if(process->rank >= 0, (uint64_t)process->rank),
		       value_number_if(process->size >= 0, (uint64_t)process->size),
		       value_text(process->launch), value_index(program), value_number(start_ns),
		       value_number(process->end_ns - origin_ns), value_number(process->paused_ns),
		       value_text(end_names[process->end]),
		       value_number_if(process->end, process->end_detail),
		       value_number_if(span.last_in_init_ms && span.first_ms,
				       start_ns + (uint64_t)(begin_ms * 1e6)),
		       value_number_if(process->path_rate_hz && span.last_ms &&
					       (mpi_calls.number || span.first_in_finalize_ms),
				       start_ns + (uint64_t)(end_ms * 1e6)),
		       mpi_calls);
}

static void add_sums(struct ingest *ingest, struct cursor *answer)
{
	paths_merge(&ingest->paths, answer);
	counts_merge(&ingest->counts, answer);
	while (answer->left) {
		struct address *address = &ingest->resolver.addresses.items[cursor_number(
			answer, ingest->resolver.addresses.count - 1)];
		uint64_t weight_ns = cursor_number(answer, UINT64_MAX);
		address->self_ns += weight_ns;
		ingest->profile->frames.items[address->frame].self_ns += weight_ns;
	}
}

static void collect(void *ingest, uint32_t index, struct cursor *answer)
{
	if (index != NONE)
		write_process(ingest, index, answer);
	if (answer->left)
		add_sums(ingest, answer);
}

struct error *ingest_all(struct ingest *ingest, const struct crew *crew, const char *own_boot)
{
	TRY(census_name(ingest->census, &ingest->resolver, &ingest->packed_dictionary));
	dictionary_init(&ingest->dictionary, &ingest->packed_dictionary);
	ingest->paths.meanings = ingest->dictionary.meanings;

	struct shift shift = {
		{PASS_DIGEST, ingest->resolver.run, own_boot, ingest->packed_dictionary},
		.stage = "adding up",
		.collect = collect,
		.leader = ingest};
	uint32_t threads = 0;
	ARRAY_EACH(process, &ingest->survey->processes) {
		if (!process->selected)
			continue;
		ARRAY_PUSH(&shift.assignments,
			   (struct assignment){process->file, process->file_size,
					       !process->damaged_bytes});
		ARRAY_PUSH(&ingest->selected, (struct selected){process, threads});
		threads += process->thread_rows;
	}
	TRY(shift_run(&shift, crew));

	paths_sort(&ingest->paths);
	struct profile_summary *summary = &ingest->profile->summary;
	ARRAY_EACH(node, &ingest->paths.nodes) {
		summary->path_ns += node->self_ns;
		summary->complete_path_ns += node->complete ? node->self_ns : 0;
	}
	return NULL;
}
