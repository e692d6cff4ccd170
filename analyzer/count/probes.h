// Choosing where a function's original code is patched.
//
// Each block that has an instruction with room for a jump gets a probe there, even if no entry is
// known to lead to it: should one have been missed, control soon returns to the copy, and the
// probe's count shows it. The other kinds cost time or memory, and go only where a count needs
// them.
#pragma once

#include "count/short_probes.h"

/** Give probes to the blocks of @functions, which are cut. The first ones get the first choice. */
void probes_choose(const counted_function_list *functions, struct probe_room *room);
