// A worker's part in the second pass (see worker_pool.h): turning a raw file's samples into one row
// for each thread. Its memory grows with the distinct addresses and paths, not with the threads.
//
// An answer holds the number of threads, and for each a struct thread_summary with its affinity,
// weights and categories. Then come the struct mpi_span and the MPI calls. The output of
// aggregator_pack_sums() may follow.
#pragma once

#include "base/buffer.h"
#include "finish/mpi_span.h"
#include "finish/unsampled.h"
#include "finish/worker_pool.h"
#include "raw/reader.h"

struct thread_summary {
	uint64_t start_ns;
	uint64_t end_ns; // 0 if it lived as long as its process
	uint64_t samples;
	uint64_t cpu_ns;
	uint64_t run_queue_ns; // for a CPU, or UNKNOWN
	// The parts of cpu_ns between MPI_Init and MPI_Finalize (see mpi_span.h).
	struct thread_span {
		uint64_t useful_ns; // outside MPI and the OpenMP runtime
		uint64_t serial_ns; // the part of useful_ns outside parallel regions
		uint64_t mpi_ns;
	} within;
	uint64_t gap_ns[GAPS];
	uint32_t tid; // 0 for the row of the threads that were never seen
	uint32_t flags;
	uint32_t routine; // an address, or NONE
	uint32_t obstacle_errno;
	uint8_t source;
	uint8_t obstacle;
	uint8_t role;
	bool seen;
	bool sampled; // The thread has samples, or time that is known to be in the kernel.
};

struct aggregator;

/** @table is a packed struct address_table. Both arguments must outlive the aggregator. */
struct aggregator *aggregator_new(const struct buffer *table, const char *own_boot);
void aggregator_free(struct aggregator *aggregator);

struct error *aggregator_add_file(struct aggregator *aggregator, struct raw_file *file,
				  const struct pass_task *task, struct buffer *answer);

/** Append the paths, waits, event counts, steps and times by address so far, and reset them. */
void aggregator_pack_sums(struct aggregator *aggregator, struct buffer *answer);
