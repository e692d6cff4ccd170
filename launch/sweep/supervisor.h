// Running a command so that all of it can be stopped.
//
// A supervisor process stands between the sweep and each command. It adopts whatever the command
// orphans, so its descendants are exactly the job, even where ranks have sessions of their own. It
// ends them when the sweep asks it to, and when the sweep dies. So even after a SIGKILL, nothing is
// left to disturb the next run.
#pragma once

#include "base/subprocess.h"

struct command_result {
	int status; // as a shell gives it
	bool timed_out;
	bool failed_in_pipeline; // The status is that of a command which wrote to a pipe.
	double elapsed_s;
};

/** From now on, a signal to stop only ends the running command; see supervisor_stop_signal(). */
void supervisor_hold_signals(void);

/** The signal that asked the sweep to stop, or 0. */
int supervisor_stop_signal(void);

/** Let signals act again. If the sweep was stopped by SIGINT, it dies of that now. */
void supervisor_release_signals(void);

/**
 * Run @command, which has a folder and streams, for at most @time_limit_s, or without limit if that
 * is 0. Signals must be held. An error means that the supervisor itself could not start.
 */
struct error *supervisor_run(const struct subprocess *command, double time_limit_s,
			     struct command_result *result);
