// The time of each source line and innermost loop. It is worked out when a run is finished, while
// its binaries are still available.
//
//	hot.c		chooses the code to disassemble, with objdump.c and listing.c
//	flow.c		finds the cycles in that code's control flow
//	nest.c		maps the cycles to source loops, with places.c and statement.c
//	annotate.c	adds up times and instruction mixes, and writes them
//	traits.c, calls.c, excerpts.c and remarks/ add the details
#pragma once

#include "profile/writer.h"
#include "symbols/resolver.h"

/**
 * Write all that the profile keeps of lines, loops and hot code. It adds no function, frame or
 * address. The @nodes are those of the run's call tree.
 */
void annotate_write(const struct resolver *resolver, const struct path_row *nodes,
		    uint32_t node_count, const string_list *remark_folders,
		    struct profile_writer *writer);
