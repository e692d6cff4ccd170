// The writer of the raw format: each function encodes one chunk at @out and returns its size.
// It knows nothing of live processes, so tests and generators write real files through it.
// dictionary.h writes the chunks that hold a thread's samples.
#pragma once

#include "raw_format.h"
#include "sigsafe/calltree.h"
#include "sigsafe/flat.h"
#include "sigsafe/slices.h"

#define CHUNK_MAX_FACTS 16384

/** No chunk is larger. */
#define CHUNK_MAX_SIZE (2048 + SLICES_CAPACITY * 48 + SLICES_ENTRIES * 12 + CALLTREE_CAPACITY * 32)

/** Named strings that describe a process. Those that do not fit are dropped. */
struct facts {
	size_t size;
	uint8_t bytes[CHUNK_MAX_FACTS];
};

void facts_add(struct facts *facts, const char *name, const char *value);
void facts_add_number(struct facts *facts, const char *name, uint64_t value);

struct module_identity {
	const char *path;
	uint32_t flags; // raw_module_flags
	uint8_t build_id_size;
	uint8_t build_id[RAW_MAX_BUILD_ID];
	uint64_t file_size; // with modified_ns, the identity of a file that has no build id
	uint64_t modified_ns;
};

/** Every figure is the thread's total so far, so that a lost chunk loses no CPU time. */
struct thread_state {
	uint32_t number; // unique in the process, as a tid is not
	uint32_t tid;
	uint32_t flags; // raw_thread_flags
	enum raw_source source;
	enum raw_obstacle obstacle;
	uint32_t obstacle_errno;
	uint64_t start_ns;
	uint64_t start_routine; // a location
	uint64_t cpu_ns;
	uint64_t early_ns;  // the part of cpu_ns before sampling began
	uint64_t system_ns; // the part of the rest spent in the kernel
	uint64_t lost_ns;   // the part of the rest whose samples are known to be lost
	uint64_t samples;
	uint64_t paused_ns; // the elapsed time for which its process was not measured
	struct written_totals {
		bool exists;
		uint64_t cpu_ns;
		uint64_t samples;
	} written; // as of its last flush
	uint32_t affinity_size;
	uint8_t affinity[RAW_MAX_CPUS / 8];
};

struct thread_event_totals {
	uint32_t events;
	uint64_t other_cores_ns; // the thread's CPU time on a hybrid processor's other cores
	struct raw_counter_state states[RAW_MAX_EVENTS];
	struct flat table; // counts since the last flush, by event_key()
};

#define EVENT_KEY_SHIFT 60

static inline uint64_t event_key(uint32_t event, uint64_t location)
{
	return (uint64_t)event << EVENT_KEY_SHIFT | location;
}

static inline uint64_t event_key_location(uint64_t key)
{
	return key & (event_key(1, 0) - 1);
}

size_t chunk_process(uint8_t *out, uint64_t time_ns, const struct facts *facts);
size_t chunk_module(uint8_t *out, uint64_t time_ns, uint32_t number,
		    const struct module_identity *module);

/** A chunk of event totals follows a chunk of the thread with @number. */
size_t chunk_event_totals(uint8_t *out, uint64_t time_ns, uint32_t number,
			  const struct thread_event_totals *totals);

/** A run-queue chunk follows a chunk of its thread. @run_queue_ns is the thread's time so far in
 * waiting for a CPU. */
size_t chunk_run_queue(uint8_t *out, uint64_t time_ns, uint32_t number, uint64_t run_queue_ns);

/** A chunk of periods follows each chunk of a thread whose rates have fallen. */
size_t chunk_periods(uint8_t *out, uint64_t time_ns, uint32_t number,
		     const struct raw_periods *periods);

/** A chunk of blocked time follows a chunk of its thread. @tree has the paths of the thread's
 * blocking calls, weighted by the time blocked. */
size_t chunk_blocked(uint8_t *out, uint64_t time_ns, uint32_t number, const struct calltree *tree);

/** A chunk of subnormals follows a chunk of its thread. @flat has the ticks that met them. */
size_t chunk_subnormals(uint8_t *out, uint64_t time_ns, uint32_t number, const struct flat *flat);

size_t chunk_usage(uint8_t *out, uint64_t time_ns, const struct raw_usage *usage);

/** @detail is the exit status or the signal. @cpu_ns is that of all threads, sampled or not. */
size_t chunk_end(uint8_t *out, uint64_t time_ns, enum raw_end end, uint32_t detail,
		 uint64_t cpu_ns);
