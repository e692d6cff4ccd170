// The raw file: what one process appends while it runs.
//
// A file is a sequence of chunks. Each has a magic number and a checksum of its own, so that a
// reader can step over damage. Payloads are LEB128 numbers and length-prefixed strings. Readers
// skip unknown chunk types and trailing fields: only a change of meaning needs a new version.
//
// A location is a module's number, and then an address as that file has it. A thread's samples are
// those since its previous flush. They refer to the process's dictionary, which RAW_LOCATIONS and
// RAW_NODES build up, by numbers that count from the flush's bases. A full dictionary starts again
// at new bases.
//
// A process that ends writes its nodes again, and then the tail: the process, modules, usage,
// locations, end and summary. So damage further up costs no names. There is no summary if the
// process had over RAW_MAX_NUMBERED locations. Samples whose location is lost all the same become
// `unsampled`, and a file that has lost a node gives no paths.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define RAW_MAGIC 0x46525058u // "XPRF"
#define RAW_VERSION 2
#define RAW_FOLDER "raw"
#define RAW_SUFFIX ".xpr"
#define RAW_KEPT_FOLDER RAW_FOLDER "/kept"
#define RAW_KEPT_KERNEL RAW_KEPT_FOLDER "/kernel." // The fact kernel_build follows.
#define RAW_UNRECORDED "unrecorded."               // in RAW_FOLDER; see unrecorded_program.h

#define RAW_MAX_PAYLOAD (1u << 20)
#define RAW_MAX_BUILD_ID 32
#define RAW_MAX_CPUS 4096

/** The header is little-endian. Its checksum covers everything after itself, payload included. */
struct raw_chunk_header {
	uint32_t magic;
	uint32_t checksum;
	uint16_t version;
	uint16_t type;
	uint32_t payload_size;
	uint64_t time_ns; // CLOCK_MONOTONIC of the writer's host
};

#define RAW_CHECKSUM_START offsetof(struct raw_chunk_header, version)

/** Each comment lists a payload. Format 1 has none of the types from RAW_LOCATIONS on. */
enum raw_chunk_type {
	// Pairs of strings: host, boot, pid, rank, size, launch, recording, start_ns and so on.
	RAW_PROCESS = 1,
	// Number, flags, path, build id, file size, modification time.
	RAW_MODULE = 2,
	// Only format 1 has this, in place of RAW_FLUSH:
	//  - The thread's state, as there.
	//  - A count of flat entries, each a location and a weight.
	//  - A count of path nodes. Each has the distance back to its parent, a location, a weight
	//    and, with a weight, when it was first seen and for how long, in milliseconds.
	//  - A string of slices, which the first release did not write. Each has its age, length
	//    and CPU time, and a count of pairs of a flat entry's index and a weight, all times in
	//    RAW_SLICE_UNIT_NS.
	RAW_THREAD = 3,
	// An enum raw_end, the status or signal, the process's CPU time.
	RAW_END = 4,
	// A thread's number, its time on a hybrid processor's other cores, and a count of events,
	// which the facts "event" name. For each, the fields of struct raw_counter_state. A count
	// of entries, each an event, a location and a count.
	RAW_EVENT_TOTALS = 5,
	// A thread's number, and its time so far in waiting for a CPU. That is from the kernel's
	// schedstat, plus the thread's share of the steal time in /proc/stat.
	RAW_RUN_QUEUE = 6,
	// A thread's number, 0, and path nodes as in RAW_THREAD, weighted by the time blocked. The
	// part in which no thread ran is under the mark `standstill`; see blocking_calls.h.
	RAW_BLOCKED = 7,
	// Only format 1 has this: the locations of the next RAW_THREAD that the file has not listed
	// lately. That chunk has the flag RAW_THREAD_DECLARED.
	RAW_DECLARED = 8,
	// The fields of struct raw_usage.
	RAW_USAGE = 9,
	// A thread's number, flat entries as in RAW_THREAD for the ticks that found subnormal
	// numbers in use, and 0.
	RAW_SUBNORMALS = 10,
	// The number of a thread whose rates have fallen, and the fields of struct raw_periods.
	RAW_PERIODS = 11,
	// The number of the first, a count, and the locations.
	RAW_LOCATIONS = 12,
	// The number of the first, a count, and the base of their locations. For each, the distance
	// back to its parent or 0, and its location's number in two bytes.
	RAW_NODES = 13,
	// A flush has these parts:
	//  - The thread's state: number, tid, flags, source, obstacle, its errno, start time; the
	//    totals so far of CPU time, of its parts before sampling began, in the kernel and lost,
	//    of the samples, and of the elapsed time left out; start routine, affinity.
	//  - The base and count of the locations, and of the nodes.
	//  - A count of slices, and the age of the first. Each has the gap before it, its length
	//    and its CPU time, in RAW_SLICE_UNIT_NS; twice the number of its entries, plus 1 if a
	//    new unit of weight follows, in nanoseconds; and the entries. The unit is 1 µs at
	//    first. An entry has two bytes: twice its location's number, plus 1 if a number of
	//    units follows. Otherwise it weighs one unit.
	//  - A count of paths, and when the latest was seen. Each has its node's number in two
	//    bytes, its weight in microseconds, how long before the latest it was last seen, and
	//    for how long it had been seen. These times are milliseconds.
	RAW_FLUSH = 14,
	// A struct raw_summary.
	RAW_SUMMARY = 15,
};

// A flush can refer to this many locations, and to as many nodes.
#define RAW_MAX_NUMBERED 32768

// The weights of paths are written in this unit, and so are others that have no larger in common.
#define RAW_LEAST_UNIT_NS 1000

/**
 * The payload of the last chunk of a process that ended, as it stands here. With the chunks from
 * `tail_offset` on, it tells all that can be known of the file without its samples.
 */
struct raw_summary {
	uint64_t tail_offset;
	uint64_t first_ns;        // the time of the first chunk
	uint64_t thread_start_ns; // the earliest
	uint64_t paused_ns;
	uint64_t threads;
	uint64_t cpu_ns; // the threads' sum, as is `samples`
	uint64_t samples;
	uint64_t longest_thread_ns;
};

// A location is a module number above the address as that module's ELF file has it.
#define RAW_ADDRESS_BITS 48

enum {
	RAW_MODULE_UNKNOWN = 0,
	RAW_MODULE_KERNEL = 1, // the address's top 16 bits, all ones, are dropped
	RAW_MODULE_MARK = 2,   // not code: the address is a raw_mark
	RAW_MODULE_FIRST = 3,
	RAW_MAX_MODULES = 4096,
};

enum raw_mark {
	// These marks are the outermost frame of a path that does not reach the thread's start.
	RAW_MARK_INCOMPLETE = 1,
	RAW_MARK_TOO_DEEP = 2,
	// The innermost frame of a wait is this mark plus an enum blocking_call.
	RAW_MARK_FIRST_CALL = 16,
};

enum raw_module_flags {
	RAW_MODULE_EXECUTABLE = 1,
	RAW_MODULE_VDSO = 2,
	RAW_MODULE_COLLECTOR = 4,
};

enum raw_thread_flags {
	RAW_THREAD_MAIN = 1,
	RAW_THREAD_ENDED = 2,
	RAW_THREAD_SLOWED = 4,     // the handler cost too much, and its rate was lowered
	RAW_THREAD_OVERFLOWED = 8, // The ring was found full, perhaps with losses not yet counted.
	RAW_THREAD_DECLARED = 16,  // In format 1, earlier chunks declare its locations.
	RAW_THREAD_BURSTS = 32,    // Under the timer, it slept more often than the kernel ticked.
};

/** Where a thread's flat samples come from, which decides how kernel time is seen. */
enum raw_source {
	RAW_SOURCE_NONE = 0,
	RAW_SOURCE_PERF_KERNEL = 1,
	RAW_SOURCE_PERF_USER = 2,
	RAW_SOURCE_TIMER = 3,
};

// A slice of a thread's time lasts about this long, or this part of its process's age if that is
// longer. Its times and weights are written in units.
#define RAW_SHORTEST_SLICE_NS 20000000
#define RAW_SLICES_PER_AGE 200
#define RAW_SLICE_UNIT_NS 10000

/** The step that failed when a thread did not get the engine it asked for. */
enum raw_obstacle {
	RAW_OBSTACLE_NONE = 0,
	RAW_OBSTACLE_PERF_OPEN = 1,
	RAW_OBSTACLE_LOCKED_MEMORY = 2,
	RAW_OBSTACLE_TIMER = 3,
};

// A process has one fact "event" for each event that it counts. Its value is WEIGHT FLAGS NAME,
// with the numbers in decimal.
#define RAW_MAX_EVENTS 16
#define RAW_WEIGHT_UNIT 1000000

enum raw_event_flags {
	RAW_EVENT_SHOWN = 1, // asked for by name, and not only part of a recipe
	RAW_EVENT_OWN_PERIOD = 2,
	RAW_EVENT_USER_ONLY = 4,
	RAW_EVENT_KERNEL_ONLY = 8,
	RAW_EVENT_MAIN_CORES = 16, // on a hybrid processor, the other cores do not count it
};

// Values of the fact "no_recipe".
#define RAW_NO_RECIPE_CPU "cpu"
#define RAW_NO_RECIPE_KERNEL "kernel"

/** Why a thread does not count an event: an errno, or one of these. */
enum raw_counter_failure {
	RAW_COUNTER_NO_CODE = 1000, // The event has no code for the thread's processor.
	RAW_COUNTER_NO_RING,
	RAW_COUNTER_NO_ENGINE, // The thread has no ticks at which to empty the ring.
};

enum raw_counter_flags {
	RAW_COUNTER_RAISED = 1, // The event came too often for the period that the user gave.
	RAW_COUNTER_THROTTLED = 2,
	RAW_COUNTER_OWED =
		4, // The ring has been full, and the kernel has not yet reported the loss.
};

/** A thread's totals so far, for one event. */
struct raw_counter_state {
	uint64_t failure;
	uint64_t flags;
	uint64_t enabled_ns;
	uint64_t running_ns; // This is less than enabled_ns if the event shared a counter.
	uint64_t lost;       // the counts whose samples found no room
	uint64_t period;
};

/** The CPU time that one sample stands for, in a thread whose rates have fallen. */
struct raw_period {
	uint32_t mean_ns; // the sum of the squared weights, over the sum of the weights
	uint32_t longest_ns;
};

/** How a thread has been sampled so far. It is all zeros if its rates never fell. */
struct raw_periods {
	struct raw_period flat;
	struct raw_period paths;
	uint64_t covered_ns; // the CPU time in which the timer engine got its signals when due
};

/** What the kernel has counted for a process so far. */
struct raw_usage {
	uint64_t page_faults; // while it was measured, as is system_ns
	uint64_t system_ns;
	uint64_t peak_bytes; // its largest resident size; 0 if that could not be read
	uint64_t page_size;
};

enum raw_end {
	RAW_END_NONE = 0,
	RAW_END_EXIT = 1,
	RAW_END_SIGNAL = 2,
	RAW_END_EXEC = 3,
	RAW_END_MPI_ABORT = 4,
	RAW_END_DURATION = 5, // the measured part was over
};

static inline uint64_t raw_location(uint32_t module, uint64_t address)
{
	return (uint64_t)module << RAW_ADDRESS_BITS | (address & ((1ull << RAW_ADDRESS_BITS) - 1));
}

static inline uint32_t raw_location_module(uint64_t location)
{
	return (uint32_t)(location >> RAW_ADDRESS_BITS);
}

static inline uint64_t raw_location_address(uint64_t location)
{
	return location & ((1ull << RAW_ADDRESS_BITS) - 1);
}

/** A hash for direct-mapped caches, in which neighbouring addresses get neighbouring slots. */
static inline uint32_t raw_location_slot(uint64_t location)
{
	return (uint32_t)(location + (location >> 14) * 0x2f1 +
			  (location >> RAW_ADDRESS_BITS) * 0x1b35);
}

/**
 * The checksum mixes Fletcher's two sums. It needs no table, so a cold flush costs few cache
 * misses.
 */
static inline uint32_t raw_checksum(const uint8_t *bytes, size_t size)
{
	uint64_t sum = 1;
	uint64_t sum_of_sums = 0;
	size_t i = 0;
	// Eight bytes at a time: a product adds up four of them, with weights, in its top 16 bits.
	for (uint64_t word; i + sizeof word <= size; i += sizeof word) {
		__builtin_memcpy(&word, bytes + i, sizeof word);
		uint64_t even = word & 0x00ff00ff00ff00ff, odd = word >> 8 & 0x00ff00ff00ff00ff;
		sum_of_sums +=
			8 * sum + ((even * 0x0008000600040002 + odd * 0x0007000500030001) >> 48);
		sum += (even + odd) * 0x0001000100010001 >> 48;
	}
	for (; i < size; i++) {
		sum += bytes[i];
		sum_of_sums += sum;
	}
	uint64_t mixed = (sum_of_sums * 0x9e3779b97f4a7c15ull + sum) * 0xbf58476d1ce4e5b9ull;
	return (uint32_t)(mixed >> 32);
}

/** Write @value as LEB128, in at most 10 bytes. Returns the byte after it. */
static inline uint8_t *raw_put_number(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}
