#include "profile/thread_list.h"

#include "profile/launches.h"
#include "profile/scan.h"

#include <math.h>

void thread_list_fini(struct thread_list *list)
{
	interner_fini(&list->strings);
	interner_fini(&list->affinity_keys);
	free(list->hosts.items);
	free(list->processes.items);
	free(list->threads.items);
	ARRAY_EACH(mask, &list->affinities)
		free(mask->bytes);
	free(list->affinities.items);
}

static double real_or_nan(uint64_t number)
{
	return number == UNKNOWN ? NAN : (double)number;
}

static void load_processes(struct thread_list *list, struct profile_reader *reader)
{
	AUTO_MAP struct map host_by_id = {0};
	struct host_row host;
	EACH_ROW(host, reader, &host_schema, &list->strings)
	*map_at(&host_by_id, host.id) = ARRAY_PUSH(&list->hosts, host);
	struct process_row process;
	EACH_ROW(process, reader, &process_schema, NULL)
	{
		struct listed_process listed = {
			.host = map_get(&host_by_id, process.host),
			.rank = process.rank,
			.size = process.size == UNKNOWN ? 0 : process.size,
			.mpi_paused_ns =
				process.mpi_paused_ns == UNKNOWN ? 0 : process.mpi_paused_ns,
			.was_paused = process.paused_ns > 0,
			.start_ns = process.start_ns,
			.end_ns = process.end_ns,
			.init_end_ns = real_or_nan(process.init_end_ns),
			.finalize_start_ns = real_or_nan(process.finalize_start_ns),
		};
		if (row_check(&scan, process.id == list->processes.count && listed.host != NONE))
			ARRAY_PUSH(&list->processes, listed);
	}
}

static uint32_t affinity_of(struct thread_list *list, struct cursor mask)
{
	char key[2 * PROFILE_MAX_CPUS / 8 + 1];
	size_t size = mask.left < PROFILE_MAX_CPUS / 8 ? mask.left : PROFILE_MAX_CPUS / 8;
	for (size_t i = 0; i < 2 * size; i++)
		key[i] = (char)('a' + (mask.at[i / 2] >> i % 2 * 4 & 0xf));
	key[2 * size] = '\0';
	uint32_t index = interner_number(&list->affinity_keys, key);
	if (index == list->affinities.count) {
		ARRAY_EXTEND(&list->affinities, index + 1);
		if (size)
			buffer_add_bytes(&list->affinities.items[index], mask.at, size);
	}
	return index;
}

/**
 * Add a thread's time by category, scaled up to @cpu_ns because samples miss its start and end.
 * If they miss half of it or more, the rest goes to CATEGORY_OTHER instead.
 */
static void add_categories(struct thread_list *list, struct cursor packed, double cpu_ns)
{
	double category_ns[CATEGORIES], sum_ns = 0;
	for (int category = 0; category < CATEGORIES; category++)
		sum_ns += category_ns[category] = (double)cursor_number(&packed, UINT64_MAX);
	double scale = sum_ns > cpu_ns / 2 ? cpu_ns / sum_ns : 1;
	for (int category = 0; category < CATEGORIES; category++)
		list->category_ns[category] += scale * category_ns[category];
	if (sum_ns <= cpu_ns / 2)
		list->category_ns[CATEGORY_OTHER] += cpu_ns - sum_ns;
}

static void add_thread(struct thread_list *list, const struct thread_row *thread)
{
	bool is_candidate = thread->samples || thread->useful_ns || thread->role == ROLE_MAIN ||
			    thread->role == ROLE_OPENMP;
	struct listed_thread listed = {
		.process = thread->process,
		.number = is_candidate ? 0 : NONE,
		.affinity = affinity_of(list, thread->affinity),
		.start_ns = thread->start_ns,
		.end_ns = thread->end_ns,
		.cpu_ns = thread->cpu_ns,
		.useful_ns = thread->useful_ns,
		.serial_ns = thread->serial_ns,
		.mpi_ns = thread->mpi_ns,
		.run_queue_ns = thread->run_queue_ns == UNKNOWN ? 0 : thread->run_queue_ns,
		.role = thread->role,
		.is_real = thread->tid != 0,
	};
	list->processes.items[thread->process].has_team |= thread->role == ROLE_OPENMP;
	add_categories(list, thread->categories, (double)thread->cpu_ns);
	ARRAY_PUSH(&list->threads, listed);
}

/** Number each process's workers. Unlike the run's width, this counts idle OpenMP threads too. */
static void number_workers(struct thread_list *list)
{
	uint64_t longest_ns = 0;
	ARRAY_EACH(thread, &list->threads)
		if (thread->number != NONE && thread->cpu_ns > longest_ns)
			longest_ns = thread->cpu_ns;
	ARRAY_EACH(thread, &list->threads) {
		bool works = thread->number != NONE &&
			     thread_is_worker(thread->role, thread->cpu_ns, longest_ns);
		thread->number = works ? list->processes.items[thread->process].workers++ : NONE;
	}
}

struct error *thread_list_load(struct thread_list *list, const char *path)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	load_processes(list, &reader);
	struct thread_row thread;
	EACH_ROW(thread, &reader, &thread_facts_schema, NULL)
	if (row_check(&scan, thread.process < list->processes.count))
		add_thread(list, &thread);
	number_workers(list);
	return TAKE(reader.error);
}

char *thread_list_describe(const struct thread_list *list, uint32_t index, uint32_t thread)
{
	const struct listed_process *process = &list->processes.items[index];
	struct buffer text = {0};
	if (process->rank != NONE)
		buffer_format(&text, "rank %u", process->rank);
	else if (list->processes.count > 1 || thread == NONE)
		buffer_format(&text, "process %u", index);
	if (thread != NONE && (process->workers > 1 || !text.length)) {
		buffer_separate(&text, " ");
		buffer_format(&text, "thread %u", thread);
	}
	if (list->hosts.count > 1)
		buffer_format(&text, " on %s", list->hosts.items[process->host].name);
	return buffer_take(&text);
}
