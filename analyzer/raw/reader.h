// Reading one raw file. Killed jobs and full disks leave damaged ones, so the reader takes every
// intact chunk and counts the bytes between them. Opening reads all but the samples, which are
// then fetched a chunk at a time: memory does not grow with the length of the run.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/interner.h"
#include "raw/location_cache.h"

struct raw_module {
	const char *path;     // NULL for a number that the file does not describe
	const char *build_id; // hexadecimal; empty without one
	uint32_t flags;
	uint64_t file_size;
	uint64_t modified_ns;
};

/**
 * The name under which the collector saves a copy of @recorded: its build id, or else its size and
 * modification time. The caller frees it.
 */
char *raw_module_mark(const struct raw_module *recorded);

struct raw_chunk {
	uint64_t offset; // where its samples start in the file
	uint64_t time_ns;
	uint32_t size;
	enum raw_content {
		RAW_HOLDS_SAMPLES,
		RAW_HOLDS_EVENTS,     // of events
		RAW_HOLDS_BLOCKED,    // paths of blocking calls, in the form of samples
		RAW_HOLDS_SUBNORMALS, // the ticks that met such numbers, as flat samples
	} content;
};

/** A thread's state as of its latest chunk. See struct thread_state in the collector. */
struct raw_thread {
	uint32_t tid;
	uint32_t flags;
	enum raw_source source;
	enum raw_obstacle obstacle;
	uint32_t obstacle_errno;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t start_routine;
	uint64_t cpu_ns;
	uint64_t early_ns;
	uint64_t system_ns;
	uint64_t lost_ns;
	uint64_t samples;
	uint64_t paused_ns; // of its process, by end_ns
	struct raw_periods periods;
	bool knows_run_queue;
	uint64_t run_queue_ns;   // for a CPU
	ARRAY(uint8_t) affinity; // every CPU that it was allowed at some flush
	ARRAY(struct raw_chunk) chunks;
	uint64_t other_cores_ns;
	ARRAY(struct raw_counter_state) counter_states; // by event
};

/** A named value from the file's header, such as the host's name or the process's rank. */
struct raw_fact {
	const char *name;
	const char *value;
};

/** A set of locations. Zeroed, it is empty. */
struct raw_locations {
	struct map all;
	struct location_cache recent;
};

/** Options for reading a file. With all of them zero, the whole file is read and checked. */
struct raw_reading {
	uint64_t known_size; // the size at an earlier reading; later bytes are ignored
	bool known_intact;   // The earlier reading found no damage, so checks are skipped.
	struct raw_locations *locations; // if set, gains each location in the file
	bool trusts_lists; // Samples are skipped where their locations are listed. Damage may lose
			   // a list.
};

struct raw_file {
	int fd;
	struct raw_reading reading;
	uint8_t *window; // the bytes last read, which is usually the whole file
	uint64_t window_start;
	uint64_t window_end;
	uint64_t size;
	uint64_t damaged_bytes;
	bool truncated; // the damage is at the end
	struct interner strings;
	ARRAY(struct raw_fact) facts;
	ARRAY(struct raw_module) modules; // by number
	ARRAY(struct raw_thread) threads;
	struct map thread_by_number;
	uint64_t first_ns;
	uint64_t last_ns;
	uint64_t paused_ns; // the elapsed time for which sampling was paused, up to last_ns
	enum raw_end end;
	uint32_t end_detail;
	uint64_t cpu_ns;        // of the whole process, if it ended
	struct raw_usage usage; // Its page size is 0 if the file has none.
};

#define AUTO_RAW_FILE AUTO(raw_file_fini)

/** Read the file @fd, and take ownership of @fd. Call raw_file_fini() even after an error. */
struct error *raw_file_init(struct raw_file *file, int fd, struct raw_reading reading);
/** Like raw_file_init(), for the file @name in the folder @run. */
struct error *raw_file_open(struct raw_file *file, const char *run, const char *name,
			    struct raw_reading reading);
void raw_file_fini(struct raw_file *file);

/** The value of the fact @name, or "" if the file has none. */
const char *raw_fact(const struct raw_file *file, const char *name);
int64_t raw_fact_number(const struct raw_file *file, const char *name, int64_t otherwise);

struct raw_flat {
	uint64_t location;
	uint64_t weight_ns;
};

struct raw_node {
	uint64_t location;
	uint64_t weight_ns;
	uint32_t parent; // an earlier index, or NONE
	uint32_t first_ms;
	uint32_t last_ms;
};

struct raw_event_total {
	uint32_t event;
	uint64_t location;
	uint64_t count;
};

struct raw_samples {
	ARRAY(struct raw_event_total) event_totals;
	ARRAY(struct raw_flat) flat;
	ARRAY(struct raw_node) nodes;
	struct cursor slices; // for raw_next_slice(); empty if the collector wrote none
	uint8_t *bytes;       // the chunk's bytes, if they lie outside the file's window
};

/** A stretch of a thread's time. Call raw_next_entry() for each of its entries. */
struct raw_slice {
	uint64_t age_ns; // from its beginning to the time of its chunk
	uint64_t length_ns;
	uint64_t cpu_ns;
	uint32_t entries;
};

static inline uint64_t raw_next_units(struct cursor *slices)
{
	const uint64_t most = 1ull << 40;
	return cursor_number(slices, most) * RAW_SLICE_UNIT_NS;
}

/** Returns false at the end, and at damage. */
static inline bool raw_next_slice(struct cursor *slices, struct raw_slice *slice)
{
	if (!slices->left)
		return false;
	slice->age_ns = raw_next_units(slices);
	slice->length_ns = raw_next_units(slices);
	slice->cpu_ns = raw_next_units(slices);
	slice->entries = (uint32_t)cursor_number(slices, slices->left);
	return !slices->failed;
}

/** The weight of a sample, and in @index its place among the chunk's @flat_count, which is not 0.
 */
static inline uint64_t raw_next_entry(struct cursor *slices, uint32_t flat_count, uint32_t *index)
{
	*index = (uint32_t)cursor_number(slices, flat_count - 1);
	return raw_next_units(slices);
}

void raw_samples_fini(struct raw_samples *samples);

/** Replace @samples with those of @chunk. */
struct error *raw_file_read_samples(const struct raw_file *file, const struct raw_chunk *chunk,
				    struct raw_samples *samples);
