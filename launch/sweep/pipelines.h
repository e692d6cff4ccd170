// Noticing a command that fails in the middle of a pipeline.
//
// `sh` may be dash, which has no `pipefail`. That option would also fail `./app | head`, and change
// which way `if ./app | grep -q done` goes. So the script stays in `sh`, with all its statuses, and
// each command that writes to a pipe gets a trap that notes how it ended:
//
//	./app | tee log		{ trap "$CROSSPROF_PIPE" EXIT; ./app ; } | tee log
//
// As under `sh -e`, a failure is excused in a condition, after `!`, before `||` or `&`, after
// `set +e`, and in a substitution that is an argument.
#pragma once

/** @script with those traps, for the caller to free. What cannot be parsed is left as it is. */
char *pipelines_watch(const char *script);

/** Set the variables that the traps need. They append the status of each failure to @path. */
void pipelines_export(const char *path);

/** The first status that was noted in @path, or 0. The file is removed. */
int pipelines_take_failure(const char *path);
