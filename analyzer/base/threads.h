#pragma once

/**
 * How many OpenMP threads to ask for, of the @wanted: no more than are allowed, and no more than
 * can be started. libgomp ends the process when it cannot start one, as under a login node's
 * limits.
 */
int threads_usable(int wanted);
