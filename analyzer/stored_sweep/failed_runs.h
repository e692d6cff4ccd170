// Which runs of a variant failed. A folder failed-N holds an attempt that either failed or was
// interrupted, and its repeat.json says which. Format 1 wrote no such file, so there the exit
// status that `record` noted must tell.
#pragma once

#include "base/error.h"
#include "base/memory.h"

/** Whether a command that ended with @status failed, as opposed to being interrupted. */
bool status_is_failure(uint64_t status);

/** The exit status of the run in the folder @run, even if it has no profile; or UNKNOWN. */
uint64_t stored_run_status(const char *run);

/** Add the numbers of the failed runs in a variant's @folder, in order. A warm-up is number 0. */
struct error *stored_failed_runs(const char *folder, index_list *numbers);

/**
 * Where the folder @attempt goes if it was interrupted, for the caller to free; NULL if it is no
 * attempt's. It never takes the place of a failure.
 */
char *stored_interrupted_folder(const char *attempt);
