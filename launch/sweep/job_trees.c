#include "sweep/job_trees.h"

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"
#include "job.h"

#include <errno.h>
#include <signal.h>

#define OUTSIDER (NONE - 1)

// A daemon's child shows its mark only once it has started the program. A new process is polled
// this many times, and one of Slurm's for as long as it has Slurm's name.
#define UNMARKED_POLLS 20

// Slurm's daemon starts a step's tasks within this long of its srun.
#define LAUNCH_S 2.0

#define MAX_DEPTH 64
#define MAX_ENVIRONMENT_SIZE (8 << 20)

#define LAUNCHERS "mpirun mpiexec orterun orted prterun prte prun oshrun hydra_"

struct error *job_trees_init(struct job_trees *trees)
{
	*trees = (struct job_trees){0};
	TRY(watchdog_init(&trees->watchdog));
	AUTO_ARRAY index_list pids = {0};
	process_list_numbers("/proc", &pids);
	ARRAY_EACH(pid, &pids)
		*map_at(&trees->owners, *pid) = OUTSIDER;
	return pids.count
		       ? NULL
		       : error_advise(error_new("/proc lists no process, so none can be stopped"),
				      "Mount /proc, or remove `turns`.");
}

void job_trees_fini(struct job_trees *trees)
{
	watchdog_fini(&trees->watchdog);
	ARRAY_EACH(job, &trees->jobs)
		free(job->processes.items);
	free(trees->jobs.items);
	map_fini(&trees->owners);
	map_fini(&trees->unmarked);
}

void job_trees_add(struct job_trees *trees, pid_t supervisor, const char *mark)
{
	*map_at(&trees->owners, (uint64_t)supervisor) = trees->jobs.count;
	ARRAY_PUSH(&trees->jobs, (struct job_tree){.supervisor = supervisor, .mark = mark});
}

uint32_t job_trees_owner(const struct job_trees *trees, pid_t pid)
{
	uint32_t owner = map_get(&trees->owners, (uint64_t)pid);
	return owner == OUTSIDER ? NONE : owner;
}

static uint32_t find_by_mark(const struct job_trees *trees, pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/environ", pid);
	AUTO_BUFFER struct buffer text = {0};
	error_free(file_read(path, MAX_ENVIRONMENT_SIZE, &text));
	for (uint32_t job = 0; text.length && job < trees->jobs.count; job++) {
		const char *mark = trees->jobs.items[job].mark;
		if (memmem(text.bytes, text.length, mark, strlen(mark)))
			return job;
	}
	return NONE;
}

/** The job of @pid, or NONE. A process that is new is added to its job, after its ancestors. */
static uint32_t classify(struct job_trees *trees, pid_t pid, uint32_t depth)
{
	struct job_process process = {.pid = pid, .found_s = clock_s()};
	if (map_get(&trees->owners, (uint64_t)pid) != NONE)
		return job_trees_owner(trees, pid);
	if (depth > MAX_DEPTH || !process_status_read(pid, &process.status))
		return NONE;
	uint32_t job = classify(trees, process.status.parent, depth + 1);
	if (job == NONE)
		job = find_by_mark(trees, pid);
	if (job != NONE) {
		*map_at(&trees->owners, (uint64_t)pid) = job;
		ARRAY_PUSH(&trees->jobs.items[job].processes, process);
	} else if (!depth && !starts_with(process.status.name, "slurm")) {
		uint32_t *polls = map_at(&trees->unmarked, (uint64_t)pid);
		*polls = *polls < UNMARKED_POLLS ? *polls + 1 : 0;
		if (*polls == UNMARKED_POLLS)
			*map_at(&trees->owners, (uint64_t)pid) = OUTSIDER;
	}
	return job;
}

/** Forget the processes that are not among @pids, since their numbers may be used again. */
static void drop_the_gone(struct job_trees *trees, const index_list *pids)
{
	struct map owners = {0};
	ARRAY_EACH(pid, pids)
		if (map_get(&trees->owners, *pid) != NONE)
			*map_at(&owners, *pid) = map_get(&trees->owners, *pid);
	map_fini(&trees->owners);
	trees->owners = owners;
	ARRAY_EACH(job, &trees->jobs) {
		uint32_t kept = 0;
		ARRAY_EACH(process, &job->processes) {
			if (job_trees_owner(trees, process->pid) != NONE)
				job->processes.items[kept++] = *process;
			else
				watchdog_note(&trees->watchdog, process->pid, false);
		}
		job->processes.count = kept;
	}
}

static uint32_t count_processes(const struct job_trees *trees)
{
	uint32_t count = 0;
	ARRAY_EACH(job, &trees->jobs)
		count += job->processes.count;
	return count;
}

bool job_trees_poll(struct job_trees *trees)
{
	AUTO_ARRAY index_list pids = {0};
	process_list_numbers("/proc", &pids);
	if (!pids.count)
		return false;
	drop_the_gone(trees, &pids);
	uint32_t before = count_processes(trees);
	ARRAY_EACH(pid, &pids)
		classify(trees, (pid_t)*pid, 0);
	return count_processes(trees) > before;
}

bool job_process_is_spared(const struct job_process *process)
{
	const char *name = name_without_ompi_prefix(process->status.name);
	return strcmp(name, "srun") == 0 ||
	       (process->status.handles_continue && starts_with_any(name, LAUNCHERS));
}

struct error *job_trees_stop(struct job_trees *trees, uint32_t job)
{
	trees->jobs.items[job].is_stopped = true;
	// Parents stop first and continue last, so that they do not see their children stopped.
	ARRAY_EACH(process, &trees->jobs.items[job].processes) {
		if (process->is_stopped || job_process_is_spared(process))
			continue;
		watchdog_note(&trees->watchdog, process->pid, true);
		process->is_stopped = true;
		if (kill(process->pid, SIGSTOP) < 0 && errno != ESRCH)
			return error_from_errno("%s cannot be stopped", process->status.name);
	}
	return NULL;
}

bool job_trees_expect_tasks(const struct job_trees *trees)
{
	ARRAY_EACH(job, &trees->jobs)
		ARRAY_EACH(process, &job->processes)
			if (job->is_stopped && strcmp(process->status.name, "srun") == 0 &&
			    clock_s() < process->found_s + LAUNCH_S)
				return true;
	return false;
}

struct error *job_trees_stop_newcomers(struct job_trees *trees)
{
	for (uint32_t job = 0; job < trees->jobs.count; job++)
		if (trees->jobs.items[job].is_stopped)
			TRY(job_trees_stop(trees, job));
	return NULL;
}

struct error *job_trees_settle(struct job_trees *trees, uint32_t job, const char **running)
{
	// A process that forked just before it stopped has a child that runs, and may fork again.
	*running = NULL;
	bool has_new = job_trees_poll(trees);
	TRY(job_trees_stop_newcomers(trees));
	ARRAY_EACH(process, &trees->jobs.items[job].processes) {
		if (!process_status_read(process->pid, &process->status) || !process->is_stopped ||
		    !process_is_running(process->pid, &process->status))
			continue;
		*running = process->status.name;
		kill(process->pid, SIGSTOP); // Something else may have continued it.
	}
	return !*running && has_new ? job_trees_settle(trees, job, running) : NULL;
}

void job_trees_continue(struct job_trees *trees, uint32_t job)
{
	struct job_tree *tree = &trees->jobs.items[job];
	tree->is_stopped = false;
	for (uint32_t i = tree->processes.count; i-- > 0;) {
		struct job_process *process = &tree->processes.items[i];
		if (process->is_stopped)
			kill(process->pid, SIGCONT);
		process->is_stopped = false;
		watchdog_note(&trees->watchdog, process->pid, false);
	}
}
