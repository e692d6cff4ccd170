#include "finish/crew.h"

#include "base/progress.h"
#include "base/threads.h"
#include "finish/digest.h"
#include "finish/scan.h"

// A thread is not worth starting for fewer.
#define FILES_PER_THREAD 4

struct worker {
	const struct briefing *briefing;
	struct scan scan;
	struct digest *digest;
};

struct worker *worker_new(const struct briefing *briefing)
{
	struct worker *worker = xcalloc(1, sizeof *worker);
	worker->briefing = briefing;
	if (briefing->pass == PASS_DIGEST)
		worker->digest = digest_new(&briefing->dictionary, briefing->boot);
	return worker;
}

static void begin_answer(struct buffer *answer, bool failed)
{
	buffer_truncate(answer, 0);
	wire_put_number(answer, failed);
}

static struct error *work_on(struct worker *worker, const struct assignment *assignment,
			     struct buffer *answer)
{
	AUTO_MAP struct map locations = {0};
	struct raw_reading reading = {assignment->known_size, assignment->known_intact,
				      worker->digest ? NULL : &locations};
	AUTO_RAW_FILE struct raw_file file;
	TRY(raw_file_open(&file, worker->briefing->run, assignment->file, reading));
	if (!worker->digest) {
		scan_file(&worker->scan, &file, &locations, worker->briefing->boot, answer);
		return NULL;
	}
	struct error *error = digest_file(worker->digest, &file, answer);
	return error ? error_wrap(error, "%s/%s", worker->briefing->run, assignment->file) : NULL;
}

void worker_answer(struct worker *worker, const struct assignment *assignment,
		   struct buffer *answer)
{
	begin_answer(answer, false);
	struct error *error = work_on(worker, assignment, answer);
	if (!error)
		return;
	begin_answer(answer, true);
	wire_put_text(answer, error->cause);
	wire_put_text(answer, error->remedy ? error->remedy : "");
	error_free(error);
}

void worker_leave(struct worker *worker, struct buffer *answer)
{
	begin_answer(answer, false);
	if (worker->digest) {
		digest_hand_over(worker->digest, answer);
		digest_free(worker->digest);
	}
	scan_fini(&worker->scan);
	free(worker);
}

void shift_collect(struct shift *shift, uint32_t index, const struct buffer *answer)
{
	if (shift->error)
		return;
	struct cursor cursor = cursor_over(answer);
	if (!cursor_number(&cursor, true)) {
		shift->collect(shift->leader, index, &cursor);
		shift->answered += index != NONE;
		progress_report(shift->stage, shift->answered, shift->assignments.count);
		return;
	}
	AUTO_INTERNER struct interner strings = {0};
	shift->error = error_new("%s", wire_text(&cursor, &strings));
	const char *remedy = wire_text(&cursor, &strings);
	if (*remedy)
		error_advise(shift->error, "%s", remedy);
}

struct error *shift_run(struct shift *shift, const struct crew *crew)
{
	crew->work(shift);
	free(shift->assignments.items);
	return shift->error;
}

static void work_in_threads(struct shift *shift)
{
	int threads = threads_usable((int)(shift->assignments.count / FILES_PER_THREAD) + 1);
#pragma omp parallel num_threads(threads)
	{
		struct worker *worker = worker_new(&shift->briefing);
		struct buffer answer = {0};
		bool failed = false;
#pragma omp for schedule(dynamic) nowait
		for (uint32_t index = 0; index < shift->assignments.count; index++) {
			if (failed)
				continue;
			worker_answer(worker, &shift->assignments.items[index], &answer);
#pragma omp critical(collect)
			{
				shift_collect(shift, index, &answer);
				failed = shift->error;
			}
		}
		worker_leave(worker, &answer);
#pragma omp critical(collect)
		shift_collect(shift, NONE, &answer);
		free(answer.bytes);
	}
}

const struct crew crew_of_threads = {work_in_threads};
