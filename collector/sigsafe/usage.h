// The process's page faults, time in the kernel and peak memory, as the kernel counts them.
#pragma once

#include "raw_format.h"

#include <stdbool.h>

/** Count from now on, or from the first usage_resume() if the window is not open. */
void usage_start(bool is_open);

// The window calls these when it closes and when it opens.
void usage_pause(void);
void usage_resume(void);

/** Call this with the I/O lock held. */
struct raw_usage usage_read(void);
