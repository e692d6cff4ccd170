// libcrossprof-count.so, which `crossprof count` preloads in place of the collector. Like that, it
// is a guest: it starts no thread, keeps no descriptor, prints nothing and leaves errno alone.
//
//	counter.c	starts and reports, and is told of each library that is loaded
//	install.c	puts a module's counting copies in place, and puns.c its stubs
//	origins.c	finds the program's instruction for an address in our code
//	pool.c		gives each thread its counters
//	samples.c	samples each thread, to check the counts by
//	leave.c		reports as the program ends
//	unwind.c	lets an unwinder step out of the copies
//	faults.c	shows a crash handler the program's addresses
//	memory.c	keeps our memory out of mlockall()
//	roofs.c		has one process of the job measure the machine
#pragma once

#include "count/arch/arch.h"
#include "interpose/redirect.h"
#include "sigsafe/ring.h"

#include <link.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

/** libc's own definition of a function that we wrap. */
#define ORIGINAL(name) ((__typeof__(name) *)redirect_original(#name))

/** The whole plan, or NULL if this process counts nothing. */
extern const struct count_plan *plan;

#define PLAN_ARRAY(array) ((const void *)((const char *)plan + (array).offset))

/** Decide whether this process counts, and if so begin. Only the first call does anything. */
void counter_start(void);

/**
 * Whether we are told of each library before its constructors run. We are not in a program that was
 * linked with -pg, which takes that call for itself.
 */
bool counter_sees_libraries(void);

/** Write the counts so far, in place of any that were written before. */
void counter_report(void);

// install.c

/** A module's copies. They stay when it is unloaded, for it usually comes back at the same place.
 */
struct installed {
	uint8_t *code; // NULL if there are none
	uintptr_t bias;
	uintptr_t start; // of the module's own code
	uintptr_t end;
	bool *has_stub_page; // by the plan's stub pages
	bool has_failed;     // It was left unpatched once, and may have been running ever since.
};

extern struct installed installed[COUNT_MAX_MODULES];

/** The index of the planned module that @object is, or is another build of; or -1. */
int install_identify(const struct count_plan *header, const struct dl_phdr_info *object,
		     bool *is_same_build);

/** Patch the modules that were loaded since the last call. If @may_run, only note them as too late.
 */
void install_new_modules(bool may_run);

/** Whether the process's code has @patch in place. Signal-safe. */
bool install_has_patch(const struct installed *own, const struct count_patch *patch);

/** Write @size @bytes to code at @address, which has been made writable. */
void install_write(uintptr_t address, const uint8_t *bytes, size_t size);

// puns.c

/** Map and fill as many of @module's stub pages as are free. */
void puns_map_stubs(const struct count_module *module, struct installed *own);
void puns_unmap_stubs(const struct count_module *module, struct installed *own);

/** Write the puns that have their stubs, after all other patches. The rest are counted as missing.
 */
void puns_install(const struct count_module *module, const struct installed *own);

// origins.c

/** What an address in our own code, or in a planned module, stands for. */
struct origin {
	uint32_t module;
	uintptr_t address;    // of the program's instruction, in this process
	uint32_t stack_bytes; // by which the stack pointer is lower than the program has it
	bool is_ours;         // The address lies in a copy, a stub or a relay.
	bool is_added;        // The address lies in code that is no copy of the program's.
};

/** Returns false if @pc has nothing to do with a counted module. Signal-safe. */
bool origin_find(uintptr_t pc, struct origin *origin);

/** The same for a @pc that ran earlier. Its module may be gone, so its code is not read. */
bool origin_of_sample(uintptr_t pc, struct origin *origin);

// pool.c

/** Map the counters, and give the calling thread, which must be the only one, its own. */
bool pool_init(void);

/** Add one to @counter, which no copy uses. */
void pool_count(uint32_t counter);

/**
 * Count nothing on this thread, while we call functions of libc that may be counted ones. Returns
 * what to give to pool_resume().
 */
uint64_t *pool_pause(void);
void pool_resume(uint64_t *counters);

void pool_note_status(int module, enum count_status status);

/** Whether this process should report: it is the first, or a fork that has outlived the first. */
bool pool_leave(void);

/** Like pool_leave(), but before an exec, which may fail. */
bool pool_prepare_exec(void);

/** Fill in @result but for its rank, and add all threads' counters to the zeroed @counters. */
void pool_sum(struct count_result *result, uint64_t *counters);

// samples.c

/** Map the list of samples, which forks share. */
bool samples_init(void);

/** Begin to sample the calling thread in @ring. If that fails, the result says so. */
void samples_start(struct ring *ring);

/** Move the samples in @ring to the list. Any thread may do that, but only one at a time. */
void samples_collect(struct ring *ring);

/** Add a sample of @kind at @origin. Returns it, or NULL if the list is full. Signal-safe. */
struct count_sample *samples_add(const struct origin *origin, enum count_sample_kind kind);

/** Take back @sample, which may be NULL. Signal-safe. */
void samples_withdraw(struct count_sample *sample);

/** Returns the list, and fills in what @result says of it. */
const struct count_sample *samples_list(struct count_result *result);

// faults.c

/** Take over the handlers of faults that the program has so far. Later ones are seen as they come.
 */
void faults_init(void);

// memory.c

/** Returns zeroed memory that mlockall() leaves alone, or NULL. Forks share it if @is_shared. */
void *memory_reserve(size_t size, bool is_shared);

// leave.c

/** Report when the program exits, after the destructors of all its libraries. */
void leave_init(void);

// roofs.c

/** Measure the roofs, or wait while another process of this host does. */
void roofs_measure_once(const char *folder);
