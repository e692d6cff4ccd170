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
 * Once process.start_ns is set. The limits and the MPI_Pcontrol level pass to children of the same
 * @owner through @settings_text, which is the environment's own.
 */
void window_start(char *settings_text, uint64_t owner);
void window_reset_after_fork(void);

bool window_is_open(void);

/** Act on a limit that has passed. After --duration, that ends the process's file. No lock is held.
 */
void window_update(void);

/** The program's own switch. */
void window_control(bool on);

/** The elapsed time that has been left out by @now_ns. */
uint64_t window_paused_ns(uint64_t now_ns);

/** The process's CPU clock, less what passed in pauses. */
uint64_t window_measured_cpu_ns(void);
