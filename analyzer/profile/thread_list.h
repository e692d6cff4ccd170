// A profile's hosts, processes and threads, without their weights by frame.
#pragma once

#include "base/buffer.h"
#include "profile/reader.h"

struct listed_process {
	uint32_t host;
	uint32_t rank; // or NONE
	uint32_t workers;
	uint64_t size;          // of its launch; 0 if unknown
	uint64_t mpi_paused_ns; // between the two calls below; 0 if unknown
	bool was_paused;
	bool has_team; // The process has OpenMP workers.
	uint64_t start_ns;
	uint64_t end_ns;
	double init_end_ns; // NAN where it was not seen
	double finalize_start_ns;
};

struct listed_thread {
	uint32_t process;
	uint32_t number;   // among its process's workers; NONE if it is not a worker
	uint32_t affinity; // an index of thread_list.affinities
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t cpu_ns;
	uint64_t useful_ns;
	uint64_t serial_ns;
	uint64_t mpi_ns;
	uint64_t run_queue_ns; // for a CPU; 0 if unknown
	enum thread_role role;
	bool is_real; // If false, the entry stands for the threads that were never seen.
};

/** A zeroed list is empty. */
struct thread_list {
	struct interner strings;
	ARRAY(struct host_row) hosts;
	ARRAY(struct listed_process) processes;
	ARRAY(struct listed_thread) threads; // in the order of profile_each_thread()
	ARRAY(struct buffer) affinities;     // the distinct masks
	struct interner affinity_keys;
	double category_ns[CATEGORIES]; // which add up to the CPU time
};

struct error *thread_list_load(struct thread_list *list, const char *path);
void thread_list_fini(struct thread_list *list);

/**
 * A text such as "rank 3 thread 1 on node07", without the parts of which the run has only one. If
 * @thread is NONE, it describes the process. The caller frees it.
 */
char *thread_list_describe(const struct thread_list *list, uint32_t process, uint32_t thread);
