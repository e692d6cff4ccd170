// The stand-in for srun that a recorded job finds first in its PATH (see slurm.h). Where the user
// has restricted what srun exports, it adds the collector and its settings. Then it becomes srun.

#include "base/text.h"
#include "program.h"
#include "sampling.h"

#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
#define OPTION "--export"
#define OWN_FOLDER "/" COLLECTOR_FOLDER "/slurm"

/** The export @list, with what the collector needs and no more. */
static char *amend(const char *list, const char *collector)
{
	struct buffer amended = {0};
	AUTO_FREE char *copy = xstrdup(list);
	bool all = false, preloads = false;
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
		all |= strcasecmp(item, "ALL") == 0;
	}
	if (all)
		return buffer_take(&amended);
	buffer_separate(&amended, ",");
	buffer_add(&amended, SETTINGS_VARIABLE);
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

/** Only srun's own options, which end at the program. */
static void amend_options(char **argv, const char *collector)
{
	for (char **word = argv + 1; *word && strcmp(*word, "--") != 0; word++) {
		if (strcmp(word[-1], OPTION) == 0) {
			*word = amend(*word, collector);
		} else if (starts_with(*word, OPTION "=")) {
			AUTO_FREE char *list = amend(*word + sizeof OPTION, collector);
			*word = xformat(OPTION "=%s", list);
		} else if (**word != '-' && !is_value(word[-1], *word)) {
			return;
		}
	}
}

static void forward_collector(char **argv)
{
	AUTO_FREE char *collector = installed_path("libcrossprof.so");
	const char *preloaded = getenv(PRELOAD);
	// A script may have switched recording off, and an export list cannot spell a comma.
	if (!getenv(SETTINGS_VARIABLE) || !preloaded || !strstr(preloaded, collector) ||
	    strchr(collector, ','))
		return;
	static const char *const variables[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *users = getenv(variables[i]);
		AUTO_FREE char *list = users ? amend(users, collector) : NULL;
		if (list)
			setenv(variables[i], list, true);
	}
	amend_options(argv, collector);
}

/** A site's own wrapper may look for srun again, and must not come back here. */
static void leave_path(void)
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

int main(int argc, char **argv)
{
	leave_path();
	AUTO_FREE char *real = program_find("srun", getenv("PATH"));
	if (real && argc > 0) {
		forward_collector(argv);
		execvp(real, argv);
	}
	return program_report_failure("srun");
}
