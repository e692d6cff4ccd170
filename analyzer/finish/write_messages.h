// The leader's step for a run that was recorded with --messages. The processes' files of counts are
// small, and are read twice: to learn the ranks, their hosts and their collectives, and then to add
// up the sites and write the pairs. So memory does not grow with the number of pairs.
#pragma once

#include "finish/write_threads.h"

/** Call this after write_threads(), and before the addresses are written: callers add to those. */
void write_messages(struct profile_builder *builder);
