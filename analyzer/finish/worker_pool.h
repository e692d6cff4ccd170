// Finishing makes two passes over a run's raw files. In each, a leader hands out the files as tasks
// to workers, which are threads or the ranks of crossprof-mpi, and collects an answer for each.
//
//	scan.c		first pass, worker: summarises a file and lists its addresses
//	processes.c	leader: lists the processes, and has select_processes.c pick some
//	addresses.c	leader: resolves each distinct address once, into the address table
//	time_axis.c	leader: lines up the hosts' clocks, and chooses the timeline's step
//	aggregate.c	second pass, worker: makes a row for each thread, and sums samples
//	write_threads.c	leader: writes those rows, and adds up the workers' sums
//	write_run.c	leader: writes everything that concerns the whole run
//
// Of a process that ended, the first pass reads only the file's tail, so its samples are read once.
// If the second pass then finds damage further up, both are run again without that trust.
//
// The leader and the workers exchange only bytes, so both kinds of pool run the same code. Answers
// arrive in any order, and the profile does not depend on that order.
#pragma once

#include "base/error.h"
#include "base/wire.h"
#include "finish/pass_task.h"

enum pass_kind {
	PASS_SCAN,
	PASS_AGGREGATE,
};

/** Settings shared by all workers in one pass. They must outlive the workers. */
struct pass_settings {
	enum pass_kind kind;
	const char *run;
	const char *boot;    // the leader's boot id; it can read that kernel's symbols
	struct buffer table; // the packed address table, for PASS_AGGREGATE
};

struct pass {
	struct pass_settings settings;
	ARRAY(struct pass_task) tasks;
	const char *stage; // for progress reports

	/** Receives the answer to task @index, or a worker's final sums if @index is NONE. */
	void (*collect)(void *leader, uint32_t index, struct cursor *answer);
	void *leader;

	uint32_t answered;
	struct error *error; // once this is set, the remaining tasks may be skipped
	bool was_misled;     // The error may come of damage that the first pass did not look for.
};

struct worker_pool {
	/**
	 * Runs every task on some worker, and then ends each worker with worker_leave(). All the
	 * answers must be given to pass_collect().
	 */
	void (*work)(struct pass *pass);
};

/** A pool of threads. Their number depends on OpenMP's limit and on the number of files. */
extern const struct worker_pool thread_pool;

/** Run @pass on @pool, and free its list of tasks. */
struct error *pass_run(struct pass *pass, const struct worker_pool *pool);

/** Give the leader the @answer to task @index. Only one thread may call this at a time. */
void pass_collect(struct pass *pass, uint32_t index, const struct buffer *answer);

struct worker;

struct worker *worker_new(const struct pass_settings *settings);
/** Do @task, and replace the contents of @answer with its result or its error. */
void worker_answer(struct worker *worker, const struct pass_task *task, struct buffer *answer);
/** Replace the contents of @answer with the worker's remaining sums, and free @worker. */
void worker_leave(struct worker *worker, struct buffer *answer);
