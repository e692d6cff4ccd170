// A finished run in memory: everything in profile.db that does not grow with the number of threads.
//
// A profile holds names as the binaries gave them. Which functions share a row is decided only when
// runs are compared, so that old profiles gain from better rules. The profile owns all its strings.
#pragma once

#include "base/interner.h"
#include "base/kinds.h"
#include "base/warning.h"
#include "profile/counting.h"

/** The profile's name within a run's folder. */
#define RUN_PROFILE "profile.db"

/** Marks a 64-bit field as not known, where the field allows that. 32-bit fields use NONE. */
#define UNKNOWN UINT64_MAX

enum module_kind {
	MODULE_LIBRARY,
	MODULE_BINARY,  // the main executable
	MODULE_PROGRAM, // any other executable
	MODULE_KERNEL,
	MODULE_VDSO,
	MODULE_NONE, // time in no file
	MODULE_KINDS,
};

struct profile_module {
	enum module_kind kind;
	const char *path;
	const char *build_id; // or else the size and modification time; may be empty
	bool has_debug;
	const char *comment; // what compilers wrote in .comment; may be NULL
};

enum function_kind {
	FUNCTION_SYMBOL,
	FUNCTION_INLINED,  // known from debug data alone
	FUNCTION_STRIPPED, // known from the unwind table alone
	FUNCTION_NAMELESS, // unknown_function, unsampled and the like
	FUNCTION_KINDS,
};

enum thread_role {
	ROLE_MAIN,
	ROLE_OPENMP,
	ROLE_MPI, // a helper thread of the MPI library
	ROLE_OTHER,
	ROLE_IDLE, // a thread of a maths library's pool that only waited for work
	ROLES,
};

/** Longer symbols are cut to this, and given a hash of the rest. */
#define MAX_NAME_LENGTH 65536

/**
 * Strings other than the name are NULL where unknown. Symbols with one module and address were
 * folded, and one of them has the frames. Unsampled clones, regions and namesakes of sampled
 * functions are listed too.
 */
struct profile_function {
	uint32_t module;
	enum function_kind kind;
	const char *name;    // the symbol; for an inlined function its linkage name, else signature
	const char *aliases; // other symbols at its address, separated by spaces
	uint64_t address;
	uint64_t size;
	bool local;
	enum language language;
	const char *unit;      // the file that was compiled
	const char *signature; // its qualified name in the debug data; see symbols/signature.h
	const char *file;      // where it is declared
	uint32_t line;
	uint32_t parent; // the function that an OpenMP region or an ENTRY was written in, or NONE
};

/** A function, and the chain of those that it is inlined into. */
struct profile_frame {
	uint32_t function;
	uint32_t outer; // an earlier frame, or NONE if the function is not inlined here
	uint32_t call_line;
	uint64_t self_ns; // over all threads
	bool has_events;
};

/** Every file compiled into a module, sampled or not. */
struct profile_unit {
	uint32_t module;
	const char *path;
	const char *producer;
};

/** Every C++ lambda in the units that were read. */
struct profile_lambda {
	uint32_t module;
	uint32_t line;
	const char *file;
};

/** The name of the event that holds floating-point operations. No user's event can have it. */
#define EVENT_FLOPS "(flops)"

struct profile_event {
	const char *name;
	bool counted; // If false, the event's totals are NA.
	uint64_t enabled_ns;
	uint64_t running_ns;
};

struct profile_event_total {
	uint32_t event;
	uint32_t frame;
	uint64_t count;
};

/** The CPU time that one sample stands for. sampling_error.h says how it is used. */
struct sample_period {
	uint64_t mean_ns; // the sum of the squared weights, over the sum of the weights
	uint64_t longest_ns;
};

struct profile_summary {
	const char *command;
	const char *date;     // of its start, in UTC and to the second
	const char *recorder; // the version of crossprof that finished it
	const char *cpu;
	const char *engine;      // perf, timer or mixed
	const char *kernel_time; // how it was seen: functions, total, callers or mixed
	const char *selection;   // the part of the job that was measured; empty for all
	const char
		*vectors; // the hosts' best, if they agree: sse, avx2, avx512, neon or sve; or NULL
	uint64_t date_ns; // of its start, since 1970; 0 if unknown
	uint64_t wall_ns;
	uint64_t hosts;
	uint64_t ranks;
	uint64_t threads;      // the threads that have samples
	uint64_t width;        // the most worker threads alive at once, capped by their CPUs
	uint64_t workers;      // `width` without the cap
	uint64_t status;       // of the command; or UNKNOWN
	uint64_t run_queue_ns; // by all worker threads, for a CPU; or UNKNOWN
	uint64_t samples;
	uint64_t path_ns;
	uint64_t complete_path_ns;
	uint64_t rate_hz; // These two are the rates at which each thread began.
	uint64_t path_rate_hz;
	struct sample_period flat_period; // These two are zeros unless the rates fell.
	struct sample_period path_period;
	uint64_t step_ns;        // of the timeline; 0 if there is none
	uint64_t timeline_ns;    // from the first process's start to the last one's end
	uint64_t clock_error_ns; // how far apart the hosts of one launch end; or UNKNOWN
	uint64_t clock_shift_ns; // the most by which a host's clock was corrected
	// Each of these four may be UNKNOWN.
	uint64_t peak_memory_bytes; // the largest resident size of any process
	uint64_t page_faults;
	uint64_t repeated_faults; // those beyond one for each page of a process's peak
	uint64_t system_ns;       // the CPU time in the kernel
	bool complete;
	bool has_waits; // The run was recorded with --waits.
};

struct profile {
	struct interner strings;
	struct profile_summary summary;
	ARRAY(struct profile_module) modules;
	ARRAY(struct profile_function) functions;
	ARRAY(struct profile_frame) frames;
	ARRAY(struct profile_unit) units;
	ARRAY(struct profile_lambda) lambdas;
	ARRAY(struct profile_event) events;
	ARRAY(struct profile_event_total) event_totals;
	string_list settings;             // OMP_NAME=VALUE
	string_list disassembly_failures; // why hot code was not read
	warning_list warnings;
	struct profile_counting counting;
};

void profile_fini(struct profile *profile);

/** The CPU time of all threads. */
double profile_total_ns(const struct profile *profile);

/** The executable with most time, or NULL. */
const struct profile_module *profile_binary(const struct profile *profile);

/** The outermost frame, and function, into which @frame is inlined; else @frame's own. */
const struct profile_frame *profile_outermost_frame(const struct profile *profile,
						    const struct profile_frame *frame);
const struct profile_function *profile_outermost(const struct profile *profile, uint32_t frame);

/** The DW_AT_producer of the file that @function was compiled in, or NULL. */
const char *profile_producer(const struct profile *profile,
			     const struct profile_function *function);

struct code_name profile_code_name(const struct profile *profile,
				   const struct profile_function *function);

/** The name that tables show for @module in their Module column. */
const char *profile_module_name(const struct profile_module *module);

struct frame_weight {
	uint32_t frame;
	uint64_t weight_ns;
};

typedef ARRAY(struct frame_weight) weight_list;
