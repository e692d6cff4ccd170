// What the files of the aggregator share. Its users include aggregate.h.
#pragma once

#include "base/tally.h"
#include "finish/event_totals.h"
#include "finish/mpi_span.h"
#include "finish/origin.h"
#include "finish/pass_task.h"
#include "finish/paths.h"
#include "finish/scan.h"
#include "finish/short_threads.h"
#include "finish/standstill.h"
#include "finish/step_sums.h"
#include "finish/thread_categories.h"
#include "finish/thread_summary.h"

/** What the address table says of the entries of a struct raw_dictionary. */
struct resolved_dictionary {
	ARRAY(struct located) locations;
	index_list nodes; // the node of the worker's tree for each, or NONE until it is needed
	ARRAY(uint8_t) mpi_phases; // by node, if the run has any
};

struct aggregator {
	struct address_table table;
	const char *own_boot;
	struct paths paths;
	struct paths waits;
	struct step_sums steps;
	struct event_totals event_totals;
	uint64_t *totals_ns;     // by address, over all threads
	struct tally subnormals; // likewise, the ticks that met such numbers

	// The state of the current file.
	struct raw_file *file;
	const struct pass_task *task;
	struct location_cache address_by_location;
	ARRAY(struct known_origin {
		struct origin origin;
		uint32_t number;
	})
	origins; // by module
	struct resolved_dictionary file_dictionary;
	bool changed;         // the file has an address that the first pass did not see
	struct map mpi_calls; // from {call, caller} to an index of mpi_times
	ARRAY(struct mpi_time {
		uint64_t key;
		uint64_t weight_ns;
	})
	mpi_times;
	struct mpi_span span;
	struct short_threads short_threads;
	double main_unnamed_ns; // the main thread's blocked time outside blocking calls
	double team_busy_ns;    // the longest that an OpenMP worker was outside barriers
	struct standstill standstill;

	// The state of the current thread.
	struct raw_samples samples;
	struct resolved_dictionary *resolved; // that of `samples`: the file's, or the next one
	struct resolved_dictionary chunk_dictionary;
	index_list unresolved; // the nodes on the way from a leaf to one that is resolved
	struct thread_categories chunk_categories;
	struct tally addresses;
	struct frame_sum {
		uint64_t weight_ns;
		uint32_t address; // one of the frame's
	} * frames;
	uint64_t *frame_bits; // a bit for each frame with a weight, to list those in order
	uint64_t sampled_ns;
	uint64_t path_ns;
	bool is_withheld; // see short_threads.h
	enum thread_role role;
	struct thread_span within;
	struct thread_categories categories;
	struct buffer packed;
};

/** The slow part of aggregator_address(). */
uint32_t aggregator_find_address(struct aggregator *aggregator, uint64_t location);

/** The index in the address table of a location of the current file. */
static inline uint32_t aggregator_address(struct aggregator *aggregator, uint64_t location)
{
	const struct location_cache *cache = &aggregator->address_by_location;
	return location_cache_has(cache, location) ? cache->values[location_cache_slot(location)]
						   : aggregator_find_address(aggregator, location);
}

static inline struct located aggregator_locate(const struct aggregator *aggregator,
					       uint32_t address)
{
	const struct address_info *info = &aggregator->table.infos[address];
	return (struct located){address, info->frame,
				info->in_kernel ? OWN_KERNEL : info->category};
}

/** Resolve the current file's dictionary. */
void aggregator_resolve_file(struct aggregator *aggregator);

/** Make the samples of @chunk the current ones. */
struct error *aggregator_read_samples(struct aggregator *aggregator, const struct raw_chunk *chunk);

/** The slow part of aggregator_path(). */
uint32_t aggregator_find_path(struct aggregator *aggregator, struct paths *paths, uint32_t node);

/** The node in @paths for a @node of the current samples. A dictionary serves only one tree. */
static inline uint32_t aggregator_path(struct aggregator *aggregator, struct paths *paths,
				       uint32_t node)
{
	uint32_t found = aggregator->resolved->nodes.items[node];
	return found != NONE ? found : aggregator_find_path(aggregator, paths, node);
}

void resolved_dictionary_fini(struct resolved_dictionary *resolved);

/** Charge time between MPI_Init and MPI_Finalize to the current thread. */
void aggregator_add_span_time(struct aggregator *aggregator, enum category category, bool is_serial,
			      uint64_t weight_ns);

/** The time that the thread @raw waited for a CPU, or UNKNOWN. */
uint64_t thread_waited_ns(const struct raw_file *file, const struct raw_thread *raw);

struct error *aggregator_add_worker_waits(struct aggregator *aggregator,
					  const struct raw_thread *thread);

/** For a thread that is no worker, or has no samples. Few such threads have waits that count. */
struct error *aggregator_add_unsampled_waits(struct aggregator *aggregator,
					     const struct raw_thread *thread);

/** Whether @thread counts as sampled even if it is not: it has waits, and no thread did more. */
bool aggregator_stands_for_idle_run(const struct aggregator *aggregator,
				    const struct raw_thread *thread);

/** The main thread's sleep in barriers, and the standstill, are known once all threads are added.
 */
void aggregator_add_main_waits(struct aggregator *aggregator);

/** Append the current thread's row, and reset its state. */
void aggregator_put_thread(struct aggregator *aggregator, const struct raw_thread *raw, bool seen,
			   const struct time_split *split, struct buffer *answer);
void aggregator_put_process(struct aggregator *aggregator, struct buffer *answer);
