// How a launcher's options get amended, wherever in the job it is started.
//
// Only the launcher's own process has its final options and environment. So when one of our
// preloaded libraries finds itself in a launcher (collector/launcher_hook.c), it replaces that
// process with
//
//	crossprof-exec --launcher EXECUTABLE PATH_AS_RUN ARGV...
//
// which amends them (launch/job/launchers.h) and becomes the launcher again.
#pragma once

#define HOOK_OPTION "--launcher"

/** The path of crossprof-exec. Without this variable, launchers are left alone. */
#define HOOK_AGENT_VARIABLE "CROSSPROF_AGENT"

/** crossprof-exec sets this to 1. The library then sets it to 0, and lets the launcher run. */
#define HOOK_DONE_VARIABLE "CROSSPROF_AMENDED"

/** LD_PRELOAD has this name of equal length meanwhile, so that what is run there is not sampled. */
#define HOOK_PRELOAD_VARIABLE "CP_PRELOAD"
