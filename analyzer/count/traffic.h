// Estimating the bytes that a block of a hot loop moves to and from memory, and through the caches.
//
// Every 256th pass looks up its addresses in a model of the last cache: first in, first out, and
// shared by the threads of a process. The model's unit is a chunk, which has as many cache lines as
// 256 passes can touch in one stream. So a miss stands for one chunk of traffic whatever the
// stride: a dense stream misses once in each chunk, and a sparse one at each look-up. An address
// that another instruction, an earlier row or an earlier loop brought in is a hit.
//
// The model is a clock, which each miss advances, and a table of the times at which chunks leave
// the cache. A second table does the same for chunks that are written. Threads do not lock them,
// since a lost update costs only a little accuracy.
//
// For the faster caches, each thread just counts how often each stream enters another chunk.
#pragma once

#include "count/blocks.h"

/** The capacity of the modelled cache for one process of a run, in the smallest chunks. */
uint32_t traffic_cache_chunks(const struct profile_summary *summary);

/** The chunk_shift for @block, of which @copies take turns, each with a 256th pass of its own. */
uint32_t traffic_chunk_shift(const struct counted_function *function, uint32_t block,
			     uint32_t copies);

/** Whether instruction @op is the first in its block to use its stream of addresses. */
bool traffic_starts_stream(const struct counted_function *function, uint32_t op);

/** Whether the address of @op is worth noting. Its neighbour in a stream may stand for it. */
bool traffic_needs_address(const struct counted_function *function, uint32_t op);

/**
 * Add the traffic of @block, which ran @runs times, to @work. @trips are the passes through its
 * loop for each entry, or 0 if they are not known.
 */
void traffic_add(struct profile_work *work, const struct counted_function *function, uint32_t block,
		 const uint64_t *counters, uint64_t runs, uint64_t trips);
