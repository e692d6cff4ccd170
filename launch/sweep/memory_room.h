// How much memory the runs of a round may use together.
#pragma once

#include <stdint.h>

/** Most of what is free now, within the limits of this process's control groups and `ulimit -m`. */
uint64_t memory_room_bytes(void);
