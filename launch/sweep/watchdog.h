// A process that continues whatever the sweep has stopped, should the sweep be killed.
//
// The two share a bit for each process id. The watchdog has a session and a name of its own, so
// that what kills the sweep's process group, or everything called crossprof, spares it.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

struct watchdog {
	pid_t pid;
	unsigned char *is_stopped;
};

struct error *watchdog_init(struct watchdog *watchdog);

/** End the watchdog, which first continues what is still stopped. */
void watchdog_fini(struct watchdog *watchdog);

/** Call this before @pid is stopped, and after it is continued or gone. */
void watchdog_note(struct watchdog *watchdog, pid_t pid, bool is_stopped);
