#include "job/sampling.h"

#include "base/files.h"
#include "base/text.h"
#include "count_format.h"
#include "place.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

struct error *sampling_set_run(struct settings *settings, const char *run)
{
	// This call prefers $PWD, since an automounter's own path may not exist on other hosts.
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

char *installed_path(const char *relative)
{
	AUTO_FREE char *prefix = realpath("/proc/self/exe", NULL);
	for (int level = 0; prefix && level < 2; level++)
		if (strrchr(prefix, '/'))
			*strrchr(prefix, '/') = '\0';
	return xformat("%s/%s", prefix ? prefix : "..", relative);
}

static struct error *library_find(const char *relative, char **path)
{
	*path = installed_path(relative);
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

const char *collector_name(const struct settings *settings)
{
	if (settings->counts)
		return COUNT_LIBRARY;
	if (settings->messages)
		return settings->waits ? "waits/messages/libcrossprof.so"
				       : "messages/libcrossprof.so";
	return settings->waits ? "waits/libcrossprof.so" : "libcrossprof.so";
}

struct error *collector_find_for(const struct settings *settings, char **path)
{
	AUTO_FREE char *relative = xformat(COLLECTOR_FOLDER "/%s", collector_name(settings));
	return library_find(relative, path);
}

struct error *collector_find(char **path)
{
	static const struct settings usual;
	return collector_find_for(&usual, path);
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
	// A program's own __asan_default_options() would hide the collector's, so set this too.
	add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
	setenv(SETTINGS_VARIABLE, settings, true);
}
