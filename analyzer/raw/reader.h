// Reading one raw file. Killed jobs and full disks leave damaged ones, so the reader takes every
// intact chunk and counts the bytes between them. Opening reads all but the samples, which are
// then fetched a chunk at a time: memory grows with the distinct locations and paths, not with the
// length of the run.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/interner.h"
#include "raw/location_cache.h"
#include "raw/samples.h"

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
	bool is_flush; // It uses the file's dictionary.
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

/** Options for reading a file. With all of them zero, it is read whole, with its checksums. */
struct raw_reading {
	uint64_t known_size; // the size at an earlier reading; later bytes are ignored
	bool known_intact;   // The earlier reading found no damage, so checks are skipped.
	// If this is set, it gains each location that a chunk spells out. The others are in the
	// file's dictionary.
	struct raw_locations *locations;
	// No samples will be read, and those whose locations are declared are skipped. Damage may
	// lose such a declaration.
	bool skims;
	// If the file has a summary, only its tail is read. It then has no threads, and any damage
	// further up goes unseen.
	bool trusts_summary;
	// A flush whose checksum is right is parsed too, and is damage if that fails. A job that
	// overwrites the collector's memory can leave one.
	bool checks_flushes;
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
	struct raw_dictionary dictionary;
	struct raw_summary summary; // worked out from the chunks, unless only the tail was read
	struct raw_summary stated;  // as the last chunk gives it, or zeros
	bool is_only_tail;
	struct raw_samples checked; // room for the chunk that is being checked
	uint64_t last_ns;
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

/** Whether @file, which was read whole, is as a reading of its tail made it seem. */
bool raw_file_matches_summary(const struct raw_file *file);

/** Replace @samples with those of @chunk. */
struct error *raw_file_read_samples(const struct raw_file *file, const struct raw_chunk *chunk,
				    struct raw_samples *samples);
