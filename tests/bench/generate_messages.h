// The counts of a made-up job that was recorded with --messages. Each rank sends to its 26
// neighbours in a cube, whose rows wrap round: 100 messages each, of 8000 bytes to a face, 800 to
// an edge and 8 to a corner. It also makes 1000 reductions of 8 bytes, half of whose time is
// waiting.
#pragma once

#include "sigsafe/chunks.h"

#include <stdbool.h>

/** Write the file that belongs beside @raw_path. Every call is made from @address in @module. */
bool generate_messages(const char *raw_path, uint32_t rank, uint32_t ranks,
		       const struct module_identity *module, uint64_t address);
