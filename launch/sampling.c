#include "sampling.h"

#include "base/files.h"
#include "base/text.h"
#include "place.h"
#include "rank_list.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/utsname.h>

#define DEFAULT_RATE_HZ 499
#define DEFAULT_PATH_RATE_HZ 100

const struct option_spec sampling_options[] = {
	{"--rate", NULL, "HZ", "samples per second of a thread's CPU time (499)"},
	{"--path-rate", NULL, "HZ", "call paths per second (100); 0 for none"},
	{"--engine", NULL, "ENGINE", "auto, perf or timer; auto is perf where that\nis permitted"},
	{"--flops", NULL, "[=RECIPE]",
	 "add GFLOP/s, by the recipe for each host's CPU,\nor your own: 'EVENT*WEIGHT,...'"},
	{"--event", "-e", "EVENT[@PERIOD]", "count an event by function; may be repeated"},
	{"--ranks", NULL, "LIST", "measure only these ranks, as in 0,8-15"},
	{"--delay", NULL, "SECONDS", "leave out each process's first SECONDS"},
	{"--duration", NULL, "SECONDS", "stop measuring that long after the delay"},
	{"--paused", NULL, NULL, "leave out all before MPI_Pcontrol(1)"},
	{0},
};

static struct error *parse_seconds(const struct arguments *arguments, const char *name,
				   double least_s, uint64_t *value_ms)
{
	const double most_s = 1e8;
	const char *text = option_value(arguments, name);
	if (!text)
		return NULL;
	char *end;
	double seconds = strtod(text, &end);
	if (end == text || end[*end == 's'] || !(seconds >= least_s && seconds <= most_s))
		return error_new("%s must be a number of seconds from %g to %.0f, not `%s`", name,
				 least_s, most_s, text);
	*value_ms = (uint64_t)(seconds * 1000 + 0.5);
	return NULL;
}

static struct error *parse_ranks(const char *list, struct settings *settings)
{
	if (!list)
		return NULL;
	if (strlen(list) >= sizeof settings->ranks)
		return error_advise(error_new("--ranks is longer than the limit of %zu bytes",
					      sizeof settings->ranks - 1),
				    "Use ranges, as in 0,8-15.");
	const char *rest = list;
	for (int64_t first, last; rank_list_next(&rest, &first, &last);)
		;
	if (*rest)
		return error_advise(
			error_new("--ranks cannot be read from `%s` on", rest),
			"Give ranks and rising ranges, with commas and no spaces, as in 0,8-15.");
	memcpy(settings->ranks, list, strlen(list) + 1);
	return NULL;
}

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

	settings->paused = option_value(arguments, "--paused");
	TRY(parse_seconds(arguments, "--delay", 0, &settings->delay_ms));
	TRY(parse_seconds(arguments, "--duration", 0.001, &settings->duration_ms));
	return parse_ranks(option_value(arguments, "--ranks"), settings);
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

uint64_t sampling_place(void)
{
	AUTO_BUFFER struct buffer boot = {0};
	error_free(file_read(PLACE_BOOT_FILE, 1 << 20, &boot));
	struct stat mounts = {0};
	stat(PLACE_MOUNTS_FILE, &mounts);
	struct utsname names = {0};
	uname(&names);
	return place_digest(buffer_text(&boot), mounts.st_ino, names.nodename);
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
