// Where exceptions enter a module's code, from its .eh_frame and .gcc_except_table.
#pragma once

#include "count/arch/machine.h"

/** Bytes of a module, and the address at which they are loaded. */
struct loaded_bytes {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

/** Visit each landing pad, with its function as the source. What cannot be read is passed over. */
void landing_pads_find(struct loaded_bytes frames, struct loaded_bytes tables,
		       target_visitor *visit, void *argument);
