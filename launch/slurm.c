#include "slurm.h"

#include "base/text.h"
#include "program.h"
#include "sampling.h"

#include <unistd.h>

char *slurm_stand_in(const char *command)
{
	if (strcmp(base_name(command), "srun") != 0)
		return NULL;
	AUTO_FREE char *real = program_find("srun", getenv("PATH"));
	if (!real || (strchr(command, '/') && strcmp(command, real) != 0))
		return NULL;
	AUTO_FREE char *path = installed_path(COLLECTOR_FOLDER "/slurm/srun");
	return access(path, X_OK) == 0 ? TAKE(path) : NULL;
}

void slurm_export(void)
{
	AUTO_FREE char *stand_in = slurm_stand_in("srun");
	if (!stand_in || !getenv("PATH")) // making one would hide the shell's own default
		return;
	int folder_length = (int)(base_name(stand_in) - stand_in) - 1;
	AUTO_FREE char *folders = xformat("%.*s:%s", folder_length, stand_in, getenv("PATH"));
	setenv("PATH", folders, true);
}

struct error *slurm_check_command(char *const *argv)
{
	if (strcmp(base_name(argv[0]), "sbatch") != 0 || getenv("SBATCH_WAIT"))
		return NULL;
	for (; *argv; argv++)
		if (strcmp(*argv, "--wait") == 0 || strcmp(*argv, "-W") == 0)
			return NULL;
	return error_advise(
		error_new("sbatch would return before the job has run, so nothing was submitted"),
		"Put `record` inside the job script, and submit that as usual:\n"
		"  crossprof record -o RUN -- srun ./program\n"
		"Or give sbatch --wait, and stay logged in until the job ends.");
}
