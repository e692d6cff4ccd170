#include "finish/ingest.h"

#include "base/files.h"
#include "base/text.h"

#define MAX_SETTINGS 200

void ingest_init(struct ingest *ingest, const struct survey *survey, const char *run,
		 struct profile *profile, struct profile_writer *writer)
{
	*ingest = (struct ingest){.survey = survey, .profile = profile, .writer = writer};
	resolver_init(&ingest->resolver, profile, run);
	ingest->widths = xcalloc(survey->hosts.count, sizeof *ingest->widths);
	AUTO_BUFFER struct buffer boot = {0};
	error_free(file_read("/proc/sys/kernel/random/boot_id", 1 << 20, &boot));
	ingest->own_boot = xstrndup(buffer_text(&boot), strcspn(buffer_text(&boot), "\n"));
}

void ingest_fini(struct ingest *ingest)
{
	for (uint32_t host = 0; host < ingest->survey->hosts.count; host++)
		width_fini(&ingest->widths[host]);
	free(ingest->widths);
	free(ingest->program_ns.items);
	free(ingest->own_boot);
	paths_fini(&ingest->paths);
	resolver_fini(&ingest->resolver);
}

/** Sums by index, for the few indexes that one thread or process meets. */
struct tally {
	weight_list entries; // whatever the index is of
	struct map by_index;
};

static void tally_fini(struct tally *tally)
{
	free(tally->entries.items);
	map_fini(&tally->by_index);
}

static void tally_add(struct tally *tally, uint32_t index, uint64_t weight_ns)
{
	if (!weight_ns)
		return;
	uint32_t *entry = map_at(&tally->by_index, index);
	if (*entry == NONE)
		*entry = ARRAY_PUSH(&tally->entries, (struct frame_weight){index, 0});
	tally->entries.items[*entry].weight_ns += weight_ns;
}

struct process_work {
	struct ingest *ingest;
	const struct survey_process *summary;
	struct raw_file file;
	uint32_t id;
	index_list modules; // the profile's, by the file's numbers, plus 1
	struct raw_samples samples;
	index_list nodes; // the run's, for those of the chunk in hand
	struct tally mpi_calls;
	uint64_t init_end_ms;       // 0 if not seen
	uint64_t finalize_start_ms; // the same
};

static void process_work_fini(struct process_work *work)
{
	raw_file_fini(&work->file);
	free(work->modules.items);
	raw_samples_fini(&work->samples);
	free(work->nodes.items);
	tally_fini(&work->mpi_calls);
}

struct thread_work {
	struct tally addresses;
	uint64_t sampled_ns;
	uint64_t category_ns[CATEGORIES];
	uint64_t path_ns;
};

static void thread_work_fini(struct thread_work *thread)
{
	tally_fini(&thread->addresses);
}

/** NONE for a number that the file does not describe. */
static uint32_t module_of(struct process_work *work, uint32_t number)
{
	struct resolver *resolver = &work->ingest->resolver;
	ARRAY_EXTEND(&work->modules, number + 1);
	uint32_t *known = &work->modules.items[number];
	if (*known)
		return *known - 1;
	if (number == RAW_MODULE_KERNEL) {
		const char *boot = raw_fact(&work->file, "boot");
		*known = 1 + resolver_kernel(resolver,
					     *boot && strcmp(boot, work->ingest->own_boot) == 0);
	} else if (number < work->file.modules.count && work->file.modules.items[number].path) {
		*known = 1 + resolver_module(resolver, &work->file.modules.items[number]);
	}
	return *known - 1;
}

static uint32_t address_of(struct process_work *work, uint64_t location)
{
	struct resolver *resolver = &work->ingest->resolver;
	uint32_t number = raw_location_module(location);
	uint64_t value = raw_location_address(location);
	uint32_t module = module_of(work, number);
	if (module != NONE)
		return resolver_address(resolver, module, value);
	const char *name = number != RAW_MODULE_MARK    ? NAME_UNKNOWN_FUNCTION
			   : value == RAW_MARK_TOO_DEEP ? "path_too_deep"
							: "path_incomplete";
	return resolver_nameless(resolver, resolver_no_module(resolver), name);
}

static void add_path(struct process_work *work, struct thread_work *thread,
		     const struct raw_node *seen, struct path_node *node)
{
	node->self_ns += seen->weight_ns;
	thread->path_ns += seen->weight_ns;
	thread->category_ns[node->category] += seen->weight_ns;
	work->ingest->profile->summary.path_ns += seen->weight_ns;
	if (node->complete)
		work->ingest->profile->summary.complete_path_ns += seen->weight_ns;

	if (node->mpi_call != NONE)
		tally_add(&work->mpi_calls, node->mpi_call, seen->weight_ns);
	if (node->mpi_phase == MPI_PHASE_INIT && seen->last_ms > work->init_end_ms)
		work->init_end_ms = seen->last_ms;
	if (node->mpi_phase == MPI_PHASE_FINALIZE &&
	    (!work->finalize_start_ms || seen->first_ms < work->finalize_start_ms))
		work->finalize_start_ms = seen->first_ms;
}

static void add_samples(struct process_work *work, struct thread_work *thread)
{
	ARRAY_EACH(flat, &work->samples.flat) {
		tally_add(&thread->addresses, address_of(work, flat->location), flat->weight_ns);
		thread->sampled_ns += flat->weight_ns;
	}
	struct ingest *ingest = work->ingest;
	work->nodes.count = 0;
	ARRAY_EACH(seen, &work->samples.nodes) {
		uint32_t parent =
			seen->parent < work->nodes.count ? work->nodes.items[seen->parent] : NONE;
		uint32_t node = paths_step(&ingest->paths, &ingest->resolver, parent,
					   address_of(work, seen->location),
					   raw_location_module(seen->location) != RAW_MODULE_MARK);
		ARRAY_PUSH(&work->nodes, node);
		if (seen->weight_ns)
			add_path(work, thread, seen, &ingest->paths.nodes.items[node]);
	}
}

static int compare_weights(const void *a, const void *b)
{
	return ORDER(((const struct frame_weight *)a)->frame,
		     ((const struct frame_weight *)b)->frame);
}

static void pack_number(struct buffer *packed, uint64_t value)
{
	uint8_t bytes[10];
	buffer_add_bytes(packed, bytes, (size_t)(raw_put_number(bytes, value) - bytes));
}

/** Add the thread's time to the run's totals, and pack it by frame. Returns the sum. */
static uint64_t settle_weights(struct ingest *ingest, struct thread_work *thread,
			       struct buffer *packed)
{
	AUTO(tally_fini) struct tally frames = {0};
	ARRAY_EACH(entry, &thread->addresses.entries) {
		struct address *address = &ingest->resolver.addresses.items[entry->frame];
		address->self_ns += entry->weight_ns;
		tally_add(&frames, address->frame, entry->weight_ns);
		if (!thread->path_ns)
			thread->category_ns[paths_category(&ingest->paths, &ingest->resolver,
							   entry->frame)] += entry->weight_ns;
	}
	ARRAY_SORT(&frames.entries, compare_weights);
	uint64_t total_ns = 0;
	uint32_t previous = 0;
	ARRAY_EACH(entry, &frames.entries) {
		ingest->profile->frames.items[entry->frame].self_ns += entry->weight_ns;
		total_ns += entry->weight_ns;
		pack_number(packed, entry->frame - previous);
		pack_number(packed, entry->weight_ns);
		previous = entry->frame;
	}
	ingest->total_ns += total_ns;
	return total_ns;
}

static void apply_account(struct ingest *ingest, const struct account *account,
			  struct thread_work *thread)
{
	struct resolver *resolver = &ingest->resolver;
	ARRAY_EACH(entry, &thread->addresses.entries)
		entry->weight_ns = (uint64_t)((double)entry->weight_ns * account->scale);
	if (account->kernel_ns)
		tally_add(&thread->addresses,
			  resolver_nameless(resolver, resolver_kernel(resolver, false),
					    NAME_UNKNOWN_KERNEL),
			  account->kernel_ns);
	for (int gap = 0; gap < GAPS; gap++) {
		ingest->gap_ns[gap] += account->gap_ns[gap];
		tally_add(&thread->addresses,
			  resolver_nameless(resolver, resolver_no_module(resolver), NAME_UNSAMPLED),
			  account->gap_ns[gap]);
	}
}

static const char *role_of(struct ingest *ingest, const struct raw_thread *raw, uint32_t routine)
{
	if (raw->flags & RAW_THREAD_MAIN)
		return "main";
	enum category category =
		routine == NONE ? CATEGORY_OTHER
				: paths_category(&ingest->paths, &ingest->resolver, routine);
	if (routine != NONE &&
	    strstr(resolver_host(&ingest->resolver, routine)->name, "__kmp_launch_worker"))
		category = CATEGORY_OPENMP; // linked statically, under its C++ name
	return category == CATEGORY_MPI ? "mpi" : category == CATEGORY_OPENMP ? "openmp" : "other";
}

static void write_thread(struct process_work *work, const struct raw_thread *raw,
			 const struct account *account, struct thread_work *thread)
{
	static const char *const source_names[] = {"none", "perf-kernel", "perf-user", "timer"};
	struct ingest *ingest = work->ingest;
	apply_account(ingest, account, thread);
	AUTO_BUFFER struct buffer weights = {0};
	uint64_t cpu_ns = settle_weights(ingest, thread, &weights);
	AUTO_BUFFER struct buffer categories = {0};
	for (int category = 0; category < CATEGORIES; category++)
		pack_number(&categories, thread->category_ns[category]);

	uint32_t routine = raw->start_routine ? address_of(work, raw->start_routine) : NONE;
	const char *role = role_of(ingest, raw, routine);
	uint64_t end_ns = raw->flags & RAW_THREAD_ENDED ? raw->end_ns : work->summary->end_ns;
	uint64_t samples = thread->sampled_ns ? raw->samples : 0;
	bool works = strcmp(role, "other") == 0 ? cpu_ns >= ingest->survey->longest_thread_ns / 100
						: strcmp(role, "mpi") != 0;
	if (samples && works)
		width_add_worker(&ingest->widths[work->summary->host], raw->start_ns, end_ns,
				 raw->affinity.items, raw->affinity.count);
	ingest->profile->summary.threads += samples > 0;
	ingest->profile->summary.samples += samples;

	uint32_t id = ingest->thread_count++;
	uint64_t origin_ns = ingest->survey->hosts.items[work->summary->host].start_ns;
	PROFILE_INSERT(ingest->writer, "thread", value_number(id), value_number(work->id),
		       value_number_if(raw->tid, raw->tid), value_text(role), value_index(routine),
		       value_number(raw->start_ns - origin_ns), value_number(end_ns - origin_ns),
		       value_blob(raw->affinity.items, raw->affinity.count),
		       value_text(source_names[raw->source]), value_number(samples),
		       value_number(cpu_ns), value_blob(weights.bytes, weights.length),
		       value_blob(categories.bytes, categories.length));
}

static struct error *ingest_thread(struct process_work *work, const struct raw_thread *raw)
{
	AUTO(thread_work_fini) struct thread_work thread = {0};
	ARRAY_EACH(chunk, &raw->chunks) {
		struct error *error = raw_file_read_samples(&work->file, chunk, &work->samples);
		if (error)
			return error_wrap(error, "%s", work->summary->file);
		add_samples(work, &thread);
	}
	engines_note(&work->ingest->engines, &work->file, raw);
	int64_t rate_hz = raw_fact_number(&work->file, "rate_hz", 0);
	struct account account = account_thread(raw, thread.sampled_ns,
						rate_hz > 0 ? 1000000000u / (uint64_t)rate_hz : 0);
	write_thread(work, raw, &account, &thread);
	return NULL;
}

/** The process's clock also has the time of threads that the collector never saw. */
static void ingest_unseen_threads(struct process_work *work, uint64_t seen_ns)
{
	if (work->file.end == RAW_END_NONE || work->file.cpu_ns <= seen_ns)
		return;
	AUTO(thread_work_fini) struct thread_work thread = {0};
	struct account account = {.gap_ns[GAP_UNSEEN_THREAD] = work->file.cpu_ns - seen_ns};
	write_thread(work, &(struct raw_thread){.start_ns = work->summary->start_ns}, &account,
		     &thread);
}

static void note_facts(struct ingest *ingest, const struct raw_file *file)
{
	struct profile *profile = ingest->profile;
	ARRAY_EACH(fact, &file->facts)
		if (strcmp(fact->name, "setting") == 0 && profile->settings.count < MAX_SETTINGS)
			string_list_add_once(&profile->settings, xstrdup(fact->value));
	uint64_t date_ns = (uint64_t)raw_fact_number(file, "date_ns", 0);
	if (date_ns && (!ingest->date_ns || date_ns < ingest->date_ns))
		ingest->date_ns = date_ns;
	ingest->rate_hz = raw_fact_number(file, "rate_hz", ingest->rate_hz);
	ingest->path_rate_hz = raw_fact_number(file, "path_rate_hz", ingest->path_rate_hz);
	if (!profile->summary.command && file->facts.count)
		profile->summary.command = intern(&profile->strings, raw_fact(file, "command"));
}

static uint32_t note_program(struct process_work *work)
{
	ARRAY_EACH(recorded, &work->file.modules) {
		if (!(recorded->flags & RAW_MODULE_EXECUTABLE))
			continue;
		uint32_t module = module_of(work, (uint32_t)(recorded - work->file.modules.items));
		ARRAY_EXTEND(&work->ingest->program_ns, module + 1);
		work->ingest->program_ns.items[module] += work->summary->cpu_ns + 1;
		return module;
	}
	return NONE;
}

static void write_process(struct process_work *work)
{
	static const char *const end_names[] = {NULL,   "exit",      "signal",
						"exec", "mpi_abort", "duration"};
	const struct survey_process *summary = work->summary;
	struct profile_writer *writer = work->ingest->writer;
	uint64_t origin_ns = work->ingest->survey->hosts.items[summary->host].start_ns;
	uint64_t start_ns = summary->start_ns - origin_ns;
	uint32_t program = note_program(work);
	PROFILE_INSERT(writer, "process", value_number(work->id), value_number(summary->host),
		       value_number_if(summary->pid >= 0, (uint64_t)summary->pid),
		       value_number_if(summary->rank >= 0, (uint64_t)summary->rank),
		       value_number_if(summary->size >= 0, (uint64_t)summary->size),
		       value_text(summary->launch), value_index(program), value_number(start_ns),
		       value_number(summary->end_ns - origin_ns),
		       value_text(end_names[summary->end]),
		       value_number_if(summary->end, summary->end_detail),
		       value_number_if(work->init_end_ms, start_ns + work->init_end_ms * 1000000),
		       value_number_if(work->finalize_start_ms,
				       start_ns + work->finalize_start_ms * 1000000));
	ARRAY_EACH(call, &work->mpi_calls.entries)
		PROFILE_INSERT(writer, "mpi_call", value_number(work->id),
			       value_number(call->frame), value_number(call->weight_ns));
}

struct error *ingest_process(struct ingest *ingest, const struct survey_process *process)
{
	AUTO(process_work_fini)
	struct process_work work = {ingest, process, .id = ingest->process_count++};
	TRY(survey_open(ingest->resolver.run, process->file, &work.file));
	note_facts(ingest, &work.file);
	uint64_t seen_ns = 0;
	ARRAY_EACH(thread, &work.file.threads) {
		TRY(ingest_thread(&work, thread));
		seen_ns += thread->cpu_ns;
	}
	ingest_unseen_threads(&work, seen_ns);
	write_process(&work);
	return NULL;
}
