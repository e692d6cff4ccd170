// The processes of several jobs on this host: finding them, stopping them and continuing them.
//
// A process is a job's if it descends from that job's supervisor, which adopts daemons, or if it
// has the job's mark in its environment, as do the ranks that slurmstepd starts. Process groups and
// sessions play no part.
//
// A launcher that handles SIGCONT is never stopped. Open MPI's would print a message each time, and
// pass the signal on to ranks that may be stopped again by then.
#pragma once

#include "base/map.h"
#include "sweep/process_status.h"
#include "sweep/watchdog.h"

struct job_process {
	pid_t pid;
	struct process_status status; // as it was last read
	double found_s;
	bool is_stopped;
};

struct job_tree {
	pid_t supervisor;
	const char *mark;
	bool is_stopped;
	ARRAY(struct job_process) processes; // Parents come before their children.
};

struct job_trees {
	ARRAY(struct job_tree) jobs;
	struct map owners;   // by process: its job, or OUTSIDER
	struct map unmarked; // by new process that may yet get a mark: the polls that it has had
	struct watchdog watchdog;
};

/** The processes that exist at this moment are no job's. */
struct error *job_trees_init(struct job_trees *trees);
void job_trees_fini(struct job_trees *trees);

/** Add a running job. Jobs are numbered from 0. @mark is borrowed. */
void job_trees_add(struct job_trees *trees, pid_t supervisor, const char *mark);

/** Add the processes that have started, and drop those that are gone. Returns whether any is new.
 */
bool job_trees_poll(struct job_trees *trees);

/** The job of @pid at the last poll, or NONE. */
uint32_t job_trees_owner(const struct job_trees *trees, pid_t pid);

/** Signal the known processes of @job to stop. An error names one that may not be signalled. */
struct error *job_trees_stop(struct job_trees *trees, uint32_t job);

/** Whether Slurm may still start tasks for a stopped job, whose srun is new. */
bool job_trees_expect_tasks(const struct job_trees *trees);

/** Signal the processes that a poll has added to any stopped job to stop. */
struct error *job_trees_stop_newcomers(struct job_trees *trees);

/**
 * Stop what has started in any stopped job, and read the status of the processes of @job.
 * *@running is the name of one that should have stopped but has not yet, or else NULL.
 */
struct error *job_trees_settle(struct job_trees *trees, uint32_t job, const char **running);

void job_trees_continue(struct job_trees *trees, uint32_t job);

/** Whether @process is a launcher that runs on while its job is stopped. */
bool job_process_is_spared(const struct job_process *process);
