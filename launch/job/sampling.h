// What `record` and crossprof-exec both do to put the collector into a program.
#pragma once

#include "base/error.h"
#include "settings.h"

/** Put the absolute path of the folder @run, which need not exist, into @settings. */
struct error *sampling_set_run(struct settings *settings, const char *run);

/** The digest of this process's host and mounts; see include/place.h. */
uint64_t sampling_place(void);

/** The path of a file of this installation, given relative to its prefix. */
char *installed_path(const char *relative);

/** Find the collector, and check that the loader can be told its path. */
struct error *collector_find(char **path);

/** Like collector_find(), but for the library that a job with @settings preloads. */
struct error *collector_find_for(const struct settings *settings, char **path);

/** The path of the library that a job with @settings preloads, within COLLECTOR_FOLDER. */
const char *collector_name(const struct settings *settings);

/** Add the collector and its @settings to this process's environment, for what it starts. */
void sampling_export(const char *collector, const char *settings);
