// All that the counting library knows about a processor. analyzer/count/arch/ writes the code that
// it installs.
#pragma once

#include "count_format.h"

#include <ucontext.h>

struct count_arch {
	uintptr_t reach;       // how far from a module its copies may lie
	uint8_t sp_column;     // in DWARF's numbers
	uint8_t return_column; // one that an unwinder may use for the interrupted instruction
};

extern const struct count_arch count_arch;

/** Whether the program leaves us the means to find a thread's counters. @maps are the process's. */
bool count_arch_init(uint8_t *maps);

/** Make the calling thread count in @counters. */
bool count_arch_use_counters(uint64_t *counters);

/** The counters of the calling thread. */
uint64_t *count_arch_counters(void);

/** The counters of threads that were given none; or NULL if those use their creator's. */
const uint64_t *count_arch_spare_counters(void);

/** The target of COUNT_FIXUP_TLS: the offset of a thread's pointer to its counters. */
uint64_t count_arch_pointer_offset(void);

/** The length of the scalable vectors, or 0 without any. */
uint32_t count_arch_vector_bytes(void);

/** Write the bytes of @patch, which lies at @address and leads to @target. */
void count_arch_encode(const struct count_patch *patch, uintptr_t address, uintptr_t target,
		       uint8_t bytes[COUNT_PATCH_SIZE]);

/** Where a signal's @context keeps the address of the interrupted instruction. */
uintptr_t *count_arch_pc(ucontext_t *context);
