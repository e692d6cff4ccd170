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

/** Go on after a signal that the caller arranged itself, such as its alarm. */
void supervisor_forget_signal(void);

/** Let signals act again. If the sweep was stopped by SIGINT, it dies of that now. */
void supervisor_release_signals(void);

struct supervised {
	pid_t pid;     // of the supervisor; 0 once it has ended
	int stop_pipe; // -1 once the command has been told to end
	int status;
};

/** Start @command, which has a folder and streams. Signals must be held. */
struct error *supervisor_start(const struct subprocess *command, struct supervised *supervised);

/** Have the command ended, without waiting for that. */
void supervisor_end(struct supervised *supervised);

/** Whether the command has ended. If so, *@status is set as a shell gives it. */
bool supervisor_has_ended(struct supervised *supervised, int *status);

/** Sleep for @seconds, or until a command ends or a signal to stop arrives. */
void supervisor_wait(double seconds);
