// How far a long task has come. The analyser only reports it; a program may show it.
#pragma once

#include <stdint.h>

/** NULL at first. Called by one thread at a time, and with NULL for @stage when the task is over.
 */
extern void (*progress_hook)(const char *stage, uint64_t done, uint64_t total);

static inline void progress_report(const char *stage, uint64_t done, uint64_t total)
{
	if (progress_hook)
		progress_hook(stage, done, total);
}
