// The stand-in for srun that a recorded job finds first in its PATH (see job/slurm.h). Where the
// user has restricted what srun exports, it adds the collector and its settings. Then it becomes
// srun.

#include "base/memory.h"
#include "cli/messages.h"
#include "job/program.h"
#include "job/sampling.h"
#include "job/slurm.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	slurm_leave_path();
	AUTO_FREE char *real = program_find("srun", getenv("PATH"));
	if (real && argc > 0) {
		AUTO_FREE char *folder =
			installed_path(""); // This program is one level below `folder`.
		slurm_forward_collector(folder, argv);
		execvp(real, argv);
	}
	return report_cannot_run("srun");
}
