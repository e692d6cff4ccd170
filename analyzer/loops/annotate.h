// The lines and innermost loops of a run, worked out while its binaries are at hand.
//
//	hot.c		chooses the code to read, which objdump.c and listing.c turn into
// instructions 	flow.c		finds the cycles among those
//	nest.c		makes source loops of the cycles, with places.c and statement.c
//	annotate.c	adds up time and mixes, and writes them
#pragma once

#include "profile/writer.h"
#include "symbols/resolver.h"

/** Fill the tables `line`, `loop` and `objdump_failure`. It adds no function, frame or address. */
void annotate_write(const struct resolver *resolver, struct profile_writer *writer);
