// The rows of profile.db as structs, where profile.h has none. docs/formats.md lists the tables.
//
// Code outside profile/ writes and reads these, and never names a table or a column. The texts and
// blobs of a row that was read are valid until the next is read.
#pragma once

#include "base/cursor.h"
#include "profile/mix.h"
#include "profile/profile.h"

/** An affinity mask has bits for at most this many CPUs. */
#define PROFILE_MAX_CPUS 4096

/** A raw file that was read. Its size shows whether it has grown since. */
struct raw_file_row {
	const char *name;
	uint64_t size;
};

struct host_row {
	uint32_t id;
	const char *name;
	const char *cpu;
	const char *machine;
	const char *kernel;
	const char *siblings; // the CPUs of its first core, as the kernel lists them
};

/**
 * A process. Its `ending` is exit, signal, exec, mpi_abort or duration, with the status or signal
 * in `ending_detail`. `paused_ns` is the time left out. `init_end_ns` and `finalize_start_ns` bound
 * the time between MPI_Init and MPI_Finalize, as far as the paths show it.
 */
struct process_row {
	uint32_t id;
	uint32_t host;
	uint64_t pid;  // or UNKNOWN
	uint32_t rank; // or NONE
	uint64_t size; // of its launch, or UNKNOWN
	const char *launch;
	uint32_t module; // its executable, or NONE
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t paused_ns;
	const char *ending;         // or NULL
	uint64_t ending_detail;     // or UNKNOWN
	uint64_t init_end_ns;       // or UNKNOWN
	uint64_t finalize_start_ns; // or UNKNOWN
	struct cursor mpi_calls;
	uint64_t mpi_paused_ns; // the part of paused_ns between the two calls, or UNKNOWN
};

/**
 * A thread. Its `affinity` is a bit mask of CPUs. `useful_ns`, `serial_ns` and `mpi_ns` are for the
 * POP metrics; see finish/thread_summary.h. docs/formats.md gives the packing of the lists.
 */
struct thread_row {
	uint32_t id;
	uint32_t process;
	uint32_t tid; // 0 for the threads that were never seen
	enum thread_role role;
	uint32_t start_routine; // an address, or NONE
	uint64_t start_ns;
	uint64_t end_ns;
	struct cursor affinity;
	const char *source;
	uint64_t samples;
	uint64_t cpu_ns;
	uint64_t useful_ns;
	uint64_t serial_ns;
	uint64_t mpi_ns;
	struct cursor categories;
	struct cursor weights;
	uint64_t run_queue_ns; // for a CPU, or UNKNOWN
};

// Files, addresses and paths are numbered in the order in which they are written.

struct file_row {
	const char *path;
};

struct address_row {
	uint32_t frame;
	uint64_t value; // 0 for kernel addresses, which are not stored
	uint32_t file;  // or NONE
	uint32_t line;
	uint64_t self_ns;
	uint64_t subnormal_ns; // the weight of the ticks that found subnormal numbers in use
};

/**
 * A node of the call tree, summed over threads. A caller's address is the last byte of its call.
 * The tree of blocking calls has the same rows. There a leaf is a nameless function with the call's
 * name, and the time in which no thread of a process ran is under the nameless root `standstill`.
 */
struct path_row {
	uint32_t parent; // an earlier node, or NONE
	uint32_t address;
	uint64_t self_ns;
};

struct frame_steps_row {
	uint32_t frame;
	struct cursor steps; // see steps.h
};

/** The time in one category of some ranks, or of some processes where there are no ranks. */
struct rank_steps_row {
	uint32_t first_rank;
	uint32_t last_rank;
	uint32_t ranks; // how many of those were recorded
	enum category category;
	uint64_t cpu_ns;
	struct cursor steps;
};

enum hotspot_kind {
	HOTSPOT_LINE,
	HOTSPOT_LOOP,
	HOTSPOT_CODE, // all of a frame's code, if it was disassembled
};

/** What a loop's iterations pass on to each other, and how they reach arrays. Stored as bits. */
enum dataflow {
	DATAFLOW_IS_KNOWN = 1 << 0,
	// These are floating-point reductions, whose running values serve nothing else.
	DATAFLOW_SUM = 1 << 1,
	DATAFLOW_PRODUCT = 1 << 2,
	DATAFLOW_MINIMUM = 1 << 3,
	DATAFLOW_MAXIMUM = 1 << 4,
	DATAFLOW_INDUCTION = 1 << 5,     // A floating-point value grows by a fixed step.
	DATAFLOW_RECURRENCE = 1 << 6,    // An iteration's arithmetic needs the last one's result.
	DATAFLOW_CARRIES_OTHER = 1 << 7, // any other value, apart from counters
	DATAFLOW_STORES = 1 << 8,
	DATAFLOW_STORES_BY_INDEX = 1 << 9, // at an address that comes from an array
	DATAFLOW_LOADS_BY_INDEX = 1 << 10,
};

/** What was seen in the instructions that have time. Lines and format 1 have none of this. */
struct code_traits {
	bool branches;         // within one pass of a loop
	bool takes_extreme;    // a floating-point minimum or maximum
	bool carries_value;    // a register's arithmetic depends on its value in the pass before
	bool is_legacy;        // x86-64 arithmetic, without the encoding that came with AVX
	bool is_unoptimised;   // This field and the next two describe the whole function.
	bool has_remarks;      // The function's optimisation record was read.
	const char *rejection; // why an optimisation record was left out, or NULL

	// Format 3 adds the rest. The first three are of loops only.
	bool is_collapsed;    // by an OpenMP clause, without `simd`
	uint32_t dataflow;    // of its hottest version
	uint32_t fingerprint; // of that version's instructions, without registers and numbers; or 0
	const char *check;    // If run-time checks are much of the code, a function that they call.
};

/** A source line or an innermost loop, within one function. */
struct hotspot_row {
	uint32_t frame;
	const char *file; // or NULL
	uint32_t line;
	uint64_t address; // of a loop's header
	const char *text; // or NULL
	uint64_t self_ns;
	uint64_t mix_ns[MIX_PARTS]; // UNKNOWN for code that was not disassembled
	struct code_traits traits;
};

// In these, a loop is given by its address, or is 0.

/** A call that has time, or lies in a hot loop. */
struct call_row {
	uint32_t frame;
	uint64_t loop;
	bool in_loop; // of any depth
	const char *file;
	uint32_t line;
	const char *callee;
	uint32_t callee_frame; // or NONE
	uint64_t path_ns;      // below it
	bool is_through_plt;
	bool has_simple_power; // Its line raises something to a small whole or half power.
};

struct remark_row {
	uint32_t frame;
	uint64_t loop;
	enum remark_kind kind;
	const char *text;
	const char *file;
	uint32_t line;
};

struct instruction_row {
	uint32_t frame; // the frame of the instruction's loop, if it lies in one
	uint64_t loop;
	uint64_t address;
	const char *text;
	uint32_t line; // in the source of that frame, or 0
	uint64_t self_ns;
};

/** A line of a hot function, with its indentation. */
struct source_row {
	const char *file;
	uint32_t line;
	const char *text;
};

// The next three rows are those of `--messages`. See messages.h.

struct message_run_row {
	const char *problem; // why there are no counts, or NULL
	uint32_t ranks;      // one more than the highest that a pair may have
	bool is_partial;     // Only some ranks were measured.
};

/** Class 0 is for calls without bytes, and class N for those of up to 2^(N-1). */
#define SIZE_CLASSES 48

/** One MPI call from one place, summed over the ranks. */
struct message_site_row {
	const char *call;
	const char *file; // or NULL
	uint32_t frame;   // of the caller, or NONE
	uint32_t line;
	uint32_t ranks;
	bool is_send; // The call sends point-to-point messages.
	uint64_t calls;
	uint64_t bytes;         // or UNKNOWN
	uint64_t fetched_bytes; // or UNKNOWN
	struct cursor sizes;    // the calls in each class
	uint64_t path_ns;
	uint64_t timed_ns;   // the elapsed time in a synchronising collective, or UNKNOWN
	uint64_t waiting_ns; // the part of that before the last rank arrived, or UNKNOWN
};

enum pair_kind {
	PAIR_POINT_TO_POINT,
	PAIR_ONE_SIDED,
	PAIR_COLLECTIVE,
	PAIR_KINDS,
};

struct message_pair_row {
	uint32_t sender;   // or NONE
	uint32_t receiver; // or NONE
	enum pair_kind kind;
	uint32_t same_host; // 0, 1 or NONE
	uint64_t calls;
	uint64_t bytes;
};

/** This environment variable names the disassembler. Views mention it when disassembly failed. */
#define OBJDUMP_VARIABLE "CROSSPROF_OBJDUMP"
