#include "job/slurm.h"

#include "base/text.h"
#include "job/program.h"
#include "job/sampling.h"

#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
#define OPTION "--export"
#define OWN_FOLDER "/" COLLECTOR_FOLDER "/slurm"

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

/** The export @list, with what the collector needs and no more. */
static char *amend_export_list(const char *list, const char *collector)
{
	struct buffer amended = {0};
	AUTO_FREE char *copy = xstrdup(list);
	bool all = false, preloads = false, has_settings = false;
	for (char *rest = copy; rest;) {
		const char *item = strsep(&rest, ",");
		if (strcasecmp(item, "NONE") == 0 || strcasecmp(item, "NIL") == 0)
			break;
		buffer_separate(&amended, ",");
		buffer_add(&amended, item);
		bool assigns = starts_with(item, PRELOAD "=");
		if (assigns && !strstr(item, collector))
			buffer_format(&amended, ":%s", collector);
		preloads |= assigns || strcmp(item, PRELOAD) == 0;
		has_settings |= strcmp(item, SETTINGS_VARIABLE) == 0;
		all |= strcasecmp(item, "ALL") == 0;
	}
	if (all)
		return buffer_take(&amended);
	if (!has_settings) {
		buffer_separate(&amended, ",");
		buffer_add(&amended, SETTINGS_VARIABLE);
	}
	if (!preloads)
		buffer_format(&amended, "," PRELOAD "=%s", collector);
	return buffer_take(&amended);
}

/** Whether @word may be the value of the option @before it. In doubt, it is the user's program. */
static bool is_value(const char *before, const char *word)
{
	if (before[0] != '-' || strchr(before, '=') || (before[1] != '-' && strlen(before) != 2))
		return false;
	if (is_one_of(before, strlen(before), "-J --job-name -p --partition -A --account"))
		return true;
	AUTO_FREE char *program = program_find(word, getenv("PATH"));
	AUTO_FREE char *here = program_find(word, ".");
	return !program && !here;
}

/** Amend --export among srun's own options, which end at the program's name. */
static void amend_options(char **argv, const char *collector)
{
	for (char **word = argv + 1; *word && strcmp(*word, "--") != 0; word++) {
		if (strcmp(word[-1], OPTION) == 0) {
			*word = amend_export_list(*word, collector);
		} else if (starts_with(*word, OPTION "=")) {
			AUTO_FREE char *list = amend_export_list(*word + sizeof OPTION, collector);
			*word = xformat(OPTION "=%s", list);
		} else if (**word != '-' && !is_value(word[-1], *word)) {
			return;
		}
	}
}

void slurm_forward_collector(const char *folder, char **argv)
{
	const char *preloaded = getenv(PRELOAD);
	static struct settings settings;
	const char *text = getenv(SETTINGS_VARIABLE);
	if (!text || !settings_parse(text, &settings))
		return;
	AUTO_FREE char *collector = xformat("%s%s", folder, collector_name(&settings));
	// A script may have switched recording off, and an export list cannot spell a comma.
	if (!preloaded || !strstr(preloaded, collector) || strchr(collector, ','))
		return;
	static const char *const variables[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *users = getenv(variables[i]);
		AUTO_FREE char *list = users ? amend_export_list(users, collector) : NULL;
		if (list)
			setenv(variables[i], list, true);
	}
	amend_options(argv, collector);
}

void slurm_leave_path(void)
{
	const char *path = getenv("PATH");
	if (!path)
		return;
	AUTO_FREE char *folders = xstrdup(path);
	AUTO_BUFFER struct buffer kept = {0};
	for (char *rest = folders; rest;) {
		const char *folder = strsep(&rest, ":");
		if (!ends_with(folder, OWN_FOLDER))
			buffer_format(&kept, ":%s", folder);
	}
	setenv("PATH", kept.length ? kept.bytes + 1 : "/usr/bin", true);
}
