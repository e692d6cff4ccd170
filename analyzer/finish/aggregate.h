// A worker's part in the second pass (see worker_pool.h): turning a raw file's samples into one row
// for each thread. Its memory grows with the distinct addresses and paths, not with the threads.
//
// An answer holds the number of threads, and for each a struct thread_summary with its affinity,
// weights and categories. Then come the struct mpi_span and the MPI calls. The output of
// aggregator_pack_sums() may follow.
#pragma once

#include "base/buffer.h"
#include "finish/mpi_span.h"
#include "finish/pass_task.h"
#include "finish/thread_summary.h"
#include "raw/reader.h"

struct aggregator;

/** @table is a packed struct address_table. Both arguments must outlive the aggregator. */
struct aggregator *aggregator_new(const struct buffer *table, const char *own_boot);
void aggregator_free(struct aggregator *aggregator);

struct error *aggregator_add_file(struct aggregator *aggregator, struct raw_file *file,
				  const struct pass_task *task, struct buffer *answer);

/** Append the paths, waits, steps, event counts, subnormals and times by address, and reset them.
 */
void aggregator_pack_sums(struct aggregator *aggregator, struct buffer *answer);
