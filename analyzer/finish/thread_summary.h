// One thread's totals, as a worker sends them to the leader. aggregate.h has the whole answer.
#pragma once

#include "finish/unsampled.h"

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
	struct raw_period flat_period; // These two are zeros unless its rates fell.
	struct raw_period path_period;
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
