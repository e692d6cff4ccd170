#include "sweep/memory_room.h"

#include "base/files.h"
#include "base/text.h"

#include <math.h>
#include <sys/resource.h>

// The rest is for what a run adds within one turn, and for the files that the runs read.
#define USABLE_SHARE 0.8

/** The number after @label in the file @name of @folder, or @otherwise. */
static double read_number(const char *folder, const char *name, const char *label, double otherwise)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, name);
	AUTO_BUFFER struct buffer text = {0};
	buffer_add_char(&text, '\n');
	AUTO_BUFFER struct buffer content = {0};
	error_free(file_read(path, 1 << 16, &content));
	buffer_add(&text, buffer_text(&content));
	AUTO_FREE char *start = xformat("\n%s", label);
	const char *at = strstr(text.bytes, start);
	if (!at)
		return otherwise;
	at += strlen(start);
	at += strspn(at, " ");
	return count_digits(at) ? strtod(at, NULL) : otherwise;
}

/** The least that is left in the control group @path and those above it. Cached files give way. */
static double room_in_group(char *path, bool is_version_2)
{
	double room = INFINITY;
	for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
		*end = '\0';
		AUTO_FREE char *folder =
			xformat("/sys/fs/cgroup%s%s", is_version_2 ? "" : "/memory", path);
		double limit =
			read_number(folder, is_version_2 ? "memory.max" : "memory.limit_in_bytes",
				    "", INFINITY);
		double used = read_number(folder, "memory.stat",
					  is_version_2 ? "anon " : "total_rss ", 0);
		room = fmin(room, limit - used);
	}
	return room;
}

uint64_t memory_room_bytes(void)
{
	double room = 1024 * read_number("/proc", "meminfo", "MemAvailable:", INFINITY);
	// Slurm gives a job's limit in this way too.
	struct rlimit limit;
	if (getrlimit(RLIMIT_RSS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		room = fmin(room, (double)limit.rlim_cur);
	AUTO_BUFFER struct buffer groups = {0};
	error_free(file_read("/proc/self/cgroup", 1 << 16, &groups));
	for (char *rest = groups.bytes, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (line && (!*controllers || strstr(controllers, "memory")))
			room = fmin(room, room_in_group(line, !*controllers));
	}
	return (uint64_t)fmax(fmin(USABLE_SHARE * room, 0x1p62), 0);
}
