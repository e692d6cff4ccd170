// The files of one counting run. They live only while `crossprof count` runs, in the folder that
// the settings name, so they are in the machine's own byte order and have no versions.
//
// The plan holds, for each module, a copy of its hot functions with counters added, and patches
// that lead from the originals into the copies. analyzer/count/plan.h shows what they look like.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_LIBRARY "libcrossprof-count.so"
#define COUNT_ROOFS_PROGRAM "crossprof-roofs"

#define COUNT_PLAN_FILE "plan"
#define COUNT_ROOFS_FILE "roofs"
#define COUNT_RESULT_PREFIX "result." // A result file is empty until its process reports.

#define COUNT_MAGIC 0x31746e756f637078ull
#define COUNT_MAX_MODULES 128
#define COUNT_MAX_COUNTERS (1u << 20)
#define COUNT_MAX_CPUS 4096

// Each thread has its own counters, at the base of GS on x86-64 and behind a thread-local pointer
// on AArch64. In place of counter 0 stands the address of the process's maps.
#define COUNT_FIRST_COUNTER 1

// Every 256th pass through a block of a hot loop marks the addresses that it uses in the loop's
// map. A map has a byte for each granule of 64 KiB, and wraps around after 4 GiB.
#define COUNT_MAP_SIZE 65536
#define COUNT_GRANULE_BYTES 65536

// The room of the first maps holds the process's model of its cache; see analyzer/count/traffic.h.
// It has a clock of 4 bytes, and two tables with 4 bytes for each chunk of 16 KiB.
#define COUNT_CHUNK_SHIFT 14
#define COUNT_TABLE_SIZE (4u << (32 - COUNT_CHUNK_SHIFT))
#define COUNT_CACHED_TABLE COUNT_MAP_SIZE
#define COUNT_DIRTY_TABLE (COUNT_CACHED_TABLE + COUNT_TABLE_SIZE)
#define COUNT_FIRST_MAP ((int)((COUNT_DIRTY_TABLE + COUNT_TABLE_SIZE) / COUNT_MAP_SIZE))
#define COUNT_MAX_MAPS (COUNT_FIRST_MAP + 64)

#define COUNT_PATCH_SIZE 5
#define COUNT_SHORT_JUMP_SIZE 2
#define COUNT_PUN_SIZE 8 // at most: three prefixes and a jump
#define COUNT_STUB_PAGE 4096

// A thread's samples are read only when it ends, so they must all fit in its ring.
#define COUNT_THREAD_SAMPLES 1024
#define COUNT_PROCESS_SAMPLES 65536

enum count_fixup_kind {
	COUNT_FIXUP_REL32,  // x86-64: four bytes that count from their own end
	COUNT_FIXUP_BRANCH, // AArch64: B or BL
	COUNT_FIXUP_PAGE,   // AArch64: ADRP
	COUNT_FIXUP_TLS,    // AArch64: an ADD and an LDR that together add the pointer's offset
};

/** A place in the copies that refers to an address of the module. */
struct count_fixup {
	uint64_t target;
	uint32_t offset;
	uint32_t kind;
};

enum count_patch_kind {
	COUNT_PATCH_JUMP,
	COUNT_PATCH_CALL,
	COUNT_PATCH_SHORT_JUMP, // x86-64: a jump of two bytes
	COUNT_PATCH_RELAY, // x86-64: the jump that a short jump leads to, in the tail of another
			   // instruction
};

struct count_patch {
	uint64_t address;
	uint32_t target; // an offset in the copies; for a short jump, its distance
	uint8_t kind;
	uint8_t size;
	uint8_t original[COUNT_PATCH_SIZE];
};

/**
 * x86-64: a jump that is longer than the instruction it replaces. Its last bytes are those of the
 * next instructions, unchanged, so they decide where it leads. A stub there jumps on to the copies.
 */
struct count_pun {
	uint64_t address;
	uint32_t stub_page;       // an index of the module's stub pages
	uint32_t stub_offset;     // within that page
	uint32_t target;          // an offset in the copies
	uint32_t missing_counter; // a process that cannot install the pun adds to this counter
	uint8_t size;             // of the instruction, which is all that is written
	uint8_t jump_size;
	uint8_t jump[COUNT_PUN_SIZE];
	uint8_t original[COUNT_PUN_SIZE]; // what the jump's bytes must be before it is written
};

/** From @offset on, the copies stand for @address, with the stack pointer lower by @stack_bytes. */
struct count_origin {
	uint64_t address;
	uint32_t offset;
	uint16_t stack_bytes;
	bool is_added; // This code counts, and is no copy of the program's.
};

/** An array within the plan's file. */
struct count_array {
	uint64_t offset;
	uint64_t count;
};

struct count_module {
	char name[256];
	char build_id[48]; // the start of it in hexadecimal; if it is empty, the next two identify
			   // it
	uint64_t file_size;
	uint64_t modified_s;
	bool is_program; // only the processes that run such a module count anything
	bool has_hook;   // The module calls __gmon_start__ before its constructors.
	struct count_array code;
	struct count_array fixups;
	struct count_array patches; // by rising address
	struct count_array puns;    // by falling address, since each rests on the bytes after it
	struct count_array
		stub_pages;         // the pages' addresses, which may wrap around below the module
	struct count_array origins; // by rising offset
};

struct count_plan {
	uint64_t magic;
	uint64_t size;
	uint32_t module_count;
	uint32_t counter_count;
	uint32_t map_count;
	uint64_t sample_period_ns;             // 0 to take no samples
	uint32_t roof_threads;                 // 0 to measure no roofs
	uint8_t roof_cpus[COUNT_MAX_CPUS / 8]; // the CPUs that the recorded workers could use
	struct count_module modules[COUNT_MAX_MODULES];
};

/** What became of a module in one process. Where several apply, the last one stands. */
enum count_status {
	COUNT_NOT_LOADED,
	COUNT_INSTALLED,
	COUNT_TOO_LATE, // The module's code could already be running.
	COUNT_NO_ROOM,
	COUNT_NOT_WRITABLE,
	COUNT_CODE_DIFFERS,
	COUNT_OTHER_BUILD,
	COUNT_STATUSES,
};

enum count_sample_kind {
	COUNT_SAMPLE_VOID,
	COUNT_SAMPLE_ORIGINAL,
	COUNT_SAMPLE_COPY,
	COUNT_SAMPLE_ADDED, // in a copy, just after an instruction that counts
	COUNT_SAMPLE_FAULT, // no sample, but a fault in a copy from which the thread did not resume
};

/** Where a thread was found in a planned module. In a copy, it has the original's address. */
struct count_sample {
	uint64_t address : 48;
	uint64_t module : 8;
	uint64_t kind : 8;
};

/** One process and its forks. A uint64_t for each counter follows, and then the samples. */
struct count_result {
	uint64_t magic;
	int64_t rank;          // or -1
	uint32_t threads;      // all that were started
	uint32_t exec_forks;   // forks that started another program, which are not among those
	uint32_t vector_bytes; // of SVE's registers, or 0
	bool shares_counters;  // some threads had none of their own, so counts may have been lost
	bool lacks_samples;    // some thread was not sampled from its start to its end
	bool has_forks;        // which are not sampled, and whose time is not in cpu_ns
	uint32_t sample_count;
	uint64_t cpu_ns;  // of its threads
	uint64_t wall_ns; // from the start of counting
	uint8_t statuses[COUNT_MAX_MODULES];
	uint32_t granules[COUNT_MAX_MAPS];
};

enum count_vector_width {
	COUNT_SCALAR,
	COUNT_128,
	COUNT_256,
	COUNT_512,
	COUNT_NEON,
	COUNT_SVE,
	COUNT_VECTOR_WIDTHS,
};

enum count_level {
	COUNT_L1,
	COUNT_L2,
	COUNT_L3,
	COUNT_MEMORY,
	COUNT_LEVELS,
};

/** The kinds of floating-point arithmetic that have a peak of their own. */
enum count_peak {
	COUNT_PEAK_MULTIPLY, // FMAs too
	COUNT_PEAK_ANY,      // Some processors have further units that only add.
	COUNT_PEAK_DIVIDE_SINGLE,
	COUNT_PEAK_DIVIDE_DOUBLE,
	COUNT_PEAKS,
};

/** Sums over the threads. What the machine lacks is 0. */
struct count_roofs {
	uint64_t magic;
	uint64_t threads;
	char host[256];
	uint64_t instructions_per_s[COUNT_PEAKS][COUNT_VECTOR_WIDTHS];
	uint64_t scalar_flops_per_s; // in double precision, as is the next
	uint64_t vector_flops_per_s;
	uint64_t bytes_per_s[COUNT_LEVELS]; // of a triad
	uint64_t read_bytes_per_s;          // of memory that is only read
	uint64_t updated_bytes_per_s;       // of memory that is read and written back
	uint64_t cache_bytes[COUNT_MEMORY]; // what each level holds
};

/**
 * Make the code at @place, which will run at @address, refer to @target. False if that is out of
 * its reach.
 */
static inline bool count_fix(uint8_t *place, enum count_fixup_kind kind, uint64_t address,
			     uint64_t target)
{
	uint32_t words[2];
	size_t size = kind == COUNT_FIXUP_TLS ? 8 : 4;
	memcpy(words, place, size);
	int64_t distance = (int64_t)(target - address), reach = 1 << 27;
	if (kind == COUNT_FIXUP_REL32) {
		distance -= 4;
		reach = INT32_MAX;
		words[0] = (uint32_t)distance;
	} else if (kind == COUNT_FIXUP_BRANCH) {
		words[0] = (words[0] & 0xfc000000) | ((uint32_t)distance >> 2 & 0x3ffffff);
	} else if (kind == COUNT_FIXUP_PAGE) {
		distance = (int64_t)((target >> 12) - (address >> 12));
		reach = 1 << 20;
		words[0] = (words[0] & 0x9f00001f) | ((uint32_t)distance & 3) << 29 |
			   ((uint32_t)distance >> 2 & 0x7ffff) << 5;
	} else {
		distance = (int64_t)target;
		reach = 1 << 24;
		words[0] |= ((uint32_t)target >> 12 & 0xfff) << 10;
		words[1] |= ((uint32_t)target & 0xfff) / 8 << 10;
	}
	memcpy(place, words, size);
	return distance >= -reach && distance < reach;
}
