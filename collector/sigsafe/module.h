// One ELF file that is mapped in the process. modules.h has the table of them.
#pragma once

#include "sigsafe/chunks.h"

#include <stdatomic.h>

/** Where a module lies in memory. */
struct module_layout {
	uintptr_t bias;   // added to the addresses in the file
	uintptr_t header; // the start of the file
	uintptr_t code_start;
	uintptr_t code_end;
	uintptr_t eh_frame_hdr; // 0 without one
	uintptr_t tables_start; // the segment that holds it
	uintptr_t tables_end;
};

struct module {
	struct module_layout layout;
	atomic_uint generation;
	uint32_t number;
	atomic_bool used; // some sample refers to it
	bool permanent;
	bool from_start; // The loader listed it when the collector started.
	bool written;
	bool deleted;    // The module's path led elsewhere by the time it was found.
	bool wants_copy; // the user's file, which could not be linked into the run
	bool lacks_debug_frame;
	struct debug_frame *debug_frame; // NULL until it is first needed
	uint64_t inode;
	struct module_identity identity;
};
