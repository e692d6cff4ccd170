#include "finish/worker_pool.h"

#include "base/progress.h"
#include "base/threads.h"
#include "finish/aggregate.h"
#include "finish/scan.h"

// Another thread is not worth starting for fewer files than this.
#define FILES_PER_THREAD 4

struct worker {
	const struct pass_settings *settings;
	struct scan scan;
	struct raw_locations locations; // of the file in hand
	struct aggregator *aggregator;
};

struct worker *worker_new(const struct pass_settings *settings)
{
	struct worker *worker = xcalloc(1, sizeof *worker);
	worker->settings = settings;
	if (settings->kind == PASS_AGGREGATE)
		worker->aggregator = aggregator_new(&settings->table, settings->boot);
	return worker;
}

/** Each answer begins with one of these. */
enum task_outcome {
	TASK_DONE,
	TASK_FAILED,
	TASK_MISLED, // The file is not as the first pass had it.
};

static void begin_answer(struct buffer *answer, enum task_outcome outcome)
{
	buffer_truncate(answer, 0);
	wire_put_number(answer, outcome);
}

static struct error *scan_task(struct worker *worker, const struct pass_task *task,
			       struct buffer *answer)
{
	map_clear(&worker->locations.all);
	location_cache_clear(&worker->locations.recent);
	struct raw_reading reading = {.known_size = task->known_size,
				      .locations = &worker->locations,
				      .skims = !task->is_thorough,
				      .trusts_summary = task->trusts_summary,
				      .checks_flushes = task->is_thorough};
	AUTO_RAW_FILE struct raw_file file;
	TRY(raw_file_open(&file, worker->settings->run, task->file, reading));
	if (file.damaged_bytes && reading.skims) {
		raw_file_fini(&file);
		reading.skims = reading.trusts_summary = false;
		reading.checks_flushes = true;
		TRY(raw_file_open(&file, worker->settings->run, task->file, reading));
	}
	scan_file(&worker->scan, &file, &worker->locations.all, worker->settings->boot, answer);
	return NULL;
}

static struct error *aggregate_task(struct worker *worker, const struct pass_task *task,
				    struct buffer *answer)
{
	struct raw_reading reading = {.known_size = task->known_size,
				      .known_intact = task->known_intact,
				      .checks_flushes = task->is_thorough};
	AUTO_RAW_FILE struct raw_file file;
	TRY(raw_file_open(&file, worker->settings->run, task->file, reading));
	struct error *error =
		task->trusts_summary && !raw_file_matches_summary(&file)
			? error_new("it does not match its summary")
			: aggregator_add_file(worker->aggregator, &file, task, answer);
	return error ? error_wrap(error, "%s/%s", worker->settings->run, task->file) : NULL;
}

void worker_answer(struct worker *worker, const struct pass_task *task, struct buffer *answer)
{
	begin_answer(answer, TASK_DONE);
	struct error *error =
		(worker->aggregator ? aggregate_task : scan_task)(worker, task, answer);
	if (!error)
		return;
	begin_answer(answer, worker->aggregator ? TASK_MISLED : TASK_FAILED);
	wire_put_text(answer, error->cause);
	wire_put_text(answer, error->remedy ? error->remedy : "");
	error_free(error);
}

void worker_leave(struct worker *worker, struct buffer *answer)
{
	begin_answer(answer, TASK_DONE);
	if (worker->aggregator) {
		aggregator_pack_sums(worker->aggregator, answer);
		aggregator_free(worker->aggregator);
	}
	scan_fini(&worker->scan);
	map_fini(&worker->locations.all);
	free(worker);
}

void pass_collect(struct pass *pass, uint32_t index, const struct buffer *answer)
{
	if (pass->error)
		return;
	struct cursor cursor = cursor_over(answer);
	enum task_outcome outcome = (enum task_outcome)cursor_number(&cursor, TASK_MISLED);
	pass->was_misled = outcome == TASK_MISLED;
	if (outcome == TASK_DONE) {
		pass->collect(pass->leader, index, &cursor);
		pass->answered += index != NONE;
		progress_report(pass->stage, pass->answered, pass->tasks.count);
		return;
	}
	AUTO_INTERNER struct interner strings = {0};
	pass->error = error_new("%s", wire_text(&cursor, &strings));
	const char *remedy = wire_text(&cursor, &strings);
	if (*remedy)
		error_advise(pass->error, "%s", remedy);
}

struct error *pass_run(struct pass *pass, const struct worker_pool *pool)
{
	pool->work(pass);
	free(pass->tasks.items);
	return pass->error;
}

static void work_in_threads(struct pass *pass)
{
	int threads = threads_usable((int)(pass->tasks.count / FILES_PER_THREAD) + 1);
#pragma omp parallel num_threads(threads)
	{
		struct worker *worker = worker_new(&pass->settings);
		struct buffer answer = {0};
		bool failed = false;
#pragma omp for schedule(dynamic) nowait
		for (uint32_t index = 0; index < pass->tasks.count; index++) {
			if (failed)
				continue;
			worker_answer(worker, &pass->tasks.items[index], &answer);
#pragma omp critical(collect)
			{
				pass_collect(pass, index, &answer);
				failed = pass->error;
			}
		}
		worker_leave(worker, &answer);
#pragma omp critical(collect)
		pass_collect(pass, NONE, &answer);
		free(answer.bytes);
	}
}

const struct worker_pool thread_pool = {work_in_threads};
