#include "sampling.h"

#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_RATE_HZ 499
#define DEFAULT_PATH_RATE_HZ 100

const struct option_spec sampling_options[] = {
	{"--rate", NULL, "HZ", "samples per second of a thread's CPU time (499)"},
	{"--path-rate", NULL, "HZ", "call paths per second (100); 0 for none"},
	{"--engine", NULL, "ENGINE", "auto, perf or timer; auto is perf where that\nis permitted"},
	{0},
};

struct error *sampling_parse(const struct arguments *arguments, struct settings *settings)
{
	static const char *const engines[] = {"auto", "perf", "timer"};
	settings->rate_hz = DEFAULT_RATE_HZ;
	settings->path_rate_hz = DEFAULT_PATH_RATE_HZ;
	int engine = ENGINE_AUTO;
	TRY(option_whole_number(arguments, "--rate", 1, SETTINGS_MAX_RATE_HZ, &settings->rate_hz));
	TRY(option_whole_number(arguments, "--path-rate", 0, SETTINGS_MAX_RATE_HZ,
				&settings->path_rate_hz));
	TRY(option_choice(arguments, "--engine", engines, COUNT_OF(engines), &engine));
	settings->engine = (enum engine)engine;
	return NULL;
}

struct error *sampling_set_run(struct settings *settings, const char *run)
{
	// $PWD where it is right: an automounter's own path may not exist on other hosts.
	AUTO_FREE char *here = run[0] == '/' ? xstrdup("") : get_current_dir_name();
	if (!here)
		return error_advise(error_from_errno("cannot find the current folder"),
				    "Give -o an absolute path.");
	int length = snprintf(settings->run, sizeof settings->run, "%s%s%s", here, *here ? "/" : "",
			      run);
	if (length >= SETTINGS_MAX_RUN)
		return error_advise(error_new("the run's path is longer than the limit of %d bytes",
					      SETTINGS_MAX_RUN - 1),
				    "Choose a shorter one.");
	return NULL;
}

uint64_t random_id(void)
{
	// The kernel gives every program 16 random bytes. libc makes its guards of each half.
	uint64_t halves[2];
	memcpy(halves, (const void *)getauxval(AT_RANDOM), sizeof halves);
	return (halves[0] ^ halves[1]) >> 2 | 1;
}

char *installed_path(const char *relative)
{
	AUTO_FREE char *prefix = realpath("/proc/self/exe", NULL);
	for (int level = 0; prefix && level < 2; level++)
		if (strrchr(prefix, '/'))
			*strrchr(prefix, '/') = '\0';
	return xformat("%s/%s", prefix ? prefix : "..", relative);
}

struct error *collector_find(char **path)
{
	*path = installed_path(COLLECTOR_FOLDER "/libcrossprof.so");
	if (access(*path, R_OK) < 0)
		return error_advise(error_from_errno("cannot read the collector, %s", *path),
				    "Keep bin/ and lib/ together, or install crossprof again.");
	if (strpbrk(*path, " \t\n:$"))
		return error_advise(
			error_new("%s cannot be preloaded: LD_PRELOAD has no way to spell a space, "
				  "a colon or a dollar sign",
				  *path),
			"Move the installation to a path without them.");
	return NULL;
}

/** Append @item to the variable's colon-separated list, unless it is there. */
static void add_to_list(const char *variable, const char *item)
{
	const char *present = getenv(variable);
	if (present && strstr(present, item))
		return;
	AUTO_FREE char *list =
		present && *present ? xformat("%s:%s", present, item) : xstrdup(item);
	setenv(variable, list, true);
}

void sampling_export(const char *collector, const char *settings)
{
	add_to_list("LD_PRELOAD", collector);
	// For programs whose own __asan_default_options() hides the collector's.
	add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
	setenv(SETTINGS_VARIABLE, settings, true);
}

struct error *folder_make(const char *path)
{
	AUTO_FREE char *part = xstrdup(path);
	for (char *end = part; *end && !path_is_folder(path);) {
		end = strchrnul(end + 1, '/');
		char kept = *end;
		*end = '\0';
		if (!path_is_folder(part) && mkdir(part, 0777) < 0 &&
		    !(errno == EEXIST && path_is_folder(part)))
			return error_from_errno("cannot make the folder %s", part);
		*end = kept;
	}
	return NULL;
}
