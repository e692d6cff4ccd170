// Raw files made through the collector's own writer, one at a time.
#pragma once

#include "base/buffer.h"
#include "sigsafe/dictionary.h"

static uint8_t chunk[CHUNK_MAX_SIZE];
static struct flat flat;
static struct slices slices;
static struct calltree tree;
static struct dictionary dictionary;

static struct buffer *file_in_hand;

static inline uint8_t *reserve_chunk(uint64_t time_ns)
{
	return chunk;
}

static inline void add_chunk(size_t size)
{
	buffer_add_bytes(file_in_hand, chunk, size);
}

static const struct chunk_sink chunk_sink = {reserve_chunk, add_chunk};

/** Further chunks go into the empty @file. */
static inline void begin_file(struct buffer *file)
{
	file_in_hand = file;
	dictionary_reset(&dictionary);
}

/** @pairs is names and values in turn, then NULL. */
static inline void add_process(uint64_t time_ns, const char *const *pairs)
{
	static struct facts facts;
	for (facts.size = 0; *pairs; pairs += 2)
		facts_add(&facts, pairs[0], pairs[1]);
	add_chunk(chunk_process(chunk, time_ns, &facts));
}

/**
 * With what is in `flat`, `slices` and `tree`, which it then clears. If `slices` is empty, one
 * slice gets all the samples.
 */
static inline void add_thread(uint64_t time_ns, struct thread_state *thread)
{
	if (!slices.entry_count) {
		slices_start(&slices, thread->start_ns, time_ns, thread->cpu_ns);
		for (uint32_t i = 0; i < flat.count; i++)
			slices_add(&slices, i, flat.entries[i].weight_ns);
	}
	dictionary_write_flush(
		&dictionary, chunk_sink, time_ns,
		&(struct flush){.thread = thread, .flat = &flat, .slices = &slices, .tree = &tree});
	flat_clear(&flat);
	slices_clear(&slices);
	calltree_clear(&tree);
}

static inline void add_end(uint64_t time_ns, enum raw_end end, uint64_t cpu_ns)
{
	add_chunk(chunk_end(chunk, time_ns, end, 0, cpu_ns));
}

/** End the file as the collector does. Its first @head_size bytes describe the process. */
static inline void add_tail(uint64_t first_ns, uint64_t time_ns, size_t head_size)
{
	dictionary_repeat_nodes(&dictionary, chunk_sink, time_ns);
	size_t tail_offset = file_in_hand->length;
	buffer_reserve(file_in_hand, head_size);
	buffer_add_bytes(file_in_hand, file_in_hand->bytes, head_size);
	dictionary_repeat_locations(&dictionary, chunk_sink, time_ns);
	add_end(time_ns, RAW_END_EXIT, 0);
	dictionary_write_summary(&dictionary, chunk_sink, time_ns, first_ns, tail_offset);
}
