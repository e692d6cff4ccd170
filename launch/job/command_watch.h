// Timing a recorded command, and finding the spans in which it only waited for a launcher.
//
// Shells and launchers are not sampled, and a launcher may be started from any depth of scripts. So
// a process of ours looks at the command's descendants now and then. finish/wall_time.h says what
// becomes of the spans.
#pragma once

#include "raw/run.h"
#include "turn_clock.h"

#include <sys/types.h>

/** A sweep sets this to 1 to go on with repeats whose wall time is that of their programs only. */
#define PROGRAMS_ONLY_VARIABLE "CROSSPROF_TIME_PROGRAMS_ONLY"

struct command_watch {
	pid_t watcher;                  // 0 if the command is not timed
	struct shared_spans *spans;     // The watcher writes them.
	const struct turn_clock *clock; // NULL unless the run takes turns
	uint64_t start_ns;
	uint64_t date_ns;
};

/** Call this just before the command starts, as this process's only other child. */
void command_watch_start(struct command_watch *watch, const struct turn_clock *clock);

/** Call this as soon as the command has ended. @times stays zeroed if it could not be watched. */
void command_watch_stop(struct command_watch *watch, struct command_times *times);
