#include "sweep/job_sleep.h"

#include "base/system.h"
#include "base/text.h"

// A process does the work if it has the name of the busiest, or this share of its CPU time. Shells,
// monitors and `tee` stay far below. Until the busiest has used this much, the job is only
// starting.
#define WORKER_SHARE 0.1
#define WORKER_CPU_S 0.05

// A thread whose sleeps are shorter than this is polling, as MPI_Finalize does. A stop takes at
// most one such sleep from it.
#define SHORT_SLEEP_S 0.002

void job_sleep_fini(struct job_sleep *sleep)
{
	map_fini(&sleep->sleeps);
}

static bool has_child(const struct job_tree *job, pid_t pid)
{
	ARRAY_EACH(process, &job->processes)
		if (process->status.parent == pid)
			return true;
	return false;
}

/** Whether the main thread of @process, which is not running, may wait for the world outside. */
static bool waits_outside(const struct job_process *process, bool has_running_thread)
{
	char function[128];
	process_read(process->pid, "wchan", function, sizeof function);
	if (process->status.state == 'D' || strstr(function, "nanosleep"))
		return true;
	return process->status.state == 'S' && !has_running_thread && !strstr(function, "pipe") &&
	       !strstr(function, "futex");
}

static bool is_polling(pid_t pid, struct job_sleep *sleep, double now_s)
{
	static const char label[] = "\nvoluntary_ctxt_switches:";
	char text[8192];
	process_read(pid, "status", text, sizeof text);
	const char *line = strstr(text, label);
	uint32_t sleeps = line ? (uint32_t)strtoul(line + strlen(label), NULL, 10) : 0;
	uint32_t *before = map_at(&sleep->sleeps, (uint64_t)pid);
	uint32_t since = *before == NONE ? 0 : sleeps - *before;
	*before = sleeps;
	return since > 1 && now_s - sleep->poll_s < since * SHORT_SLEEP_S;
}

static bool is_worker(const struct job_tree *job, const struct job_process *process,
		      const struct process_status *busiest)
{
	return busiest->cpu_s >= WORKER_CPU_S &&
	       (process->status.cpu_s >= WORKER_SHARE * busiest->cpu_s ||
		strcmp(process->status.name, busiest->name) == 0) &&
	       !has_child(job, process->pid);
}

static bool is_of_the_program(const struct job_process *process)
{
	return !job_process_is_spared(process) &&
	       strcmp(process->status.name, "crossprof-watch") != 0;
}

bool job_is_blocked(struct job_tree *job, struct job_sleep *sleep)
{
	struct process_status busiest = {0};
	ARRAY_EACH(process, &job->processes) {
		if (!process_status_read(process->pid, &process->status))
			process->status = (struct process_status){.state = 'X'};
		if (is_of_the_program(process) && process->status.cpu_s > busiest.cpu_s)
			busiest = process->status;
	}
	bool any_runs = false, worker_waits = false;
	double now_s = clock_s();
	ARRAY_EACH(process, &job->processes) {
		if (!is_of_the_program(process))
			continue;
		bool runs = process_is_running(process->pid, &process->status);
		any_runs |= runs;
		if (process->status.state != 'R' && is_worker(job, process, &busiest) &&
		    waits_outside(process, runs) && !is_polling(process->pid, sleep, now_s))
			worker_waits = true;
	}
	sleep->poll_s = now_s;
	return !any_runs || worker_waits;
}
