// The process's raw file. Chunks gather in one buffer, and each commit opens the file, appends
// them and closes it. The file is made by the first commit. Call everything with the I/O lock held.
//
// There is one file for each process, written by plain write(), since parallel file systems handle
// mmap() and many files badly.
#pragma once

#include "sigsafe/dictionary.h"

#include <stdbool.h>

/**
 * Make the run's folders if they are missing, as on a node's own disk. Call this before
 * output_reset().
 */
void output_make_folders(void);

/** Start a new file, for a new process. */
void output_reset(void);

const char *output_path(void);

/** Returns room for one chunk, after adding the chunks of any new modules that it may refer to. */
uint8_t *output_reserve(uint64_t now_ns);
void output_advance(size_t size);

/** Append what has gathered. After a failure, warn and stop the process's sampling. */
void output_commit(uint64_t now_ns);

/** Commit, unless the last commit is recent: threads may end by the thousand. */
void output_commit_if_stale(uint64_t now_ns);

/** Commit with an end chunk, and with a second copy of what names the samples. */
void output_end(uint64_t now_ns, enum raw_end end, uint32_t detail);

/** How long a thread waits between flushes: usually a second, or 2% of the time elapsed. */
uint64_t output_interval_ns(uint64_t now_ns);

/** Add a thread's samples. */
void output_flush(uint64_t now_ns, const struct flush *flush);

/** Call these for any other table that goes into a chunk; see dictionary_note_flat(). */
void output_note_flat(const struct flat *flat);
void output_note_tree(const struct calltree *tree);

/** Add the process's usage so far, unless another thread has just done so. */
void output_usage_if_due(uint64_t now_ns);
