// The measured part of a process's life: after --delay, within --duration, and while MPI_Pcontrol
// has not turned it off.
//
// There is no thread to watch the clock, so whichever thread ticks first after a limit switches all
// of them. The engines run on through a pause; their samples are dropped and the clocks stand
// still.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/**
 * Set up the window, once process.start_ns is set. Child programs with the same @owner inherit the
 * limits and the MPI_Pcontrol level through @settings_text, which is changed in place in the
 * environment.
 */
void window_start(char *settings_text, uint64_t owner);
void window_reset_after_fork(void);

bool window_is_open(void);

/** Whether @time_ns is to be measured, even if no tick has yet opened or closed the window. */
bool window_includes(uint64_t time_ns);

/** Whether --duration is over by @time_ns. */
bool window_ends_by(uint64_t time_ns);

/** A function that pauses or resumes every thread, once the window has closed or opened. */
typedef void window_follower(void);

/**
 * Act on a limit that has passed. Returns true once, when --duration is over: the caller then ends
 * the process's file. Call this with no lock held.
 */
bool window_update(window_follower *switch_threads);

/** Turn measuring on or off, for MPI_Pcontrol. */
void window_control(bool on, window_follower *switch_threads);

/** Returns the elapsed time up to @now_ns for which the process was not measured. */
uint64_t window_paused_ns(uint64_t now_ns);

/** The CPU time that this image has to account for, less what passed in pauses. */
uint64_t window_measured_cpu_ns(void);
