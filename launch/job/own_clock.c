#include "job/own_clock.h"

#include "base/files.h"
#include "base/text.h"
#include "raw_format.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct error *own_clock_map(const char *path, struct turn_clock **clock)
{
	AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_from_errno("cannot open %s", path);
	if (status.st_size != sizeof **clock)
		return error_new("%s is not the clock of a run", path);
	void *mapped = mmap(NULL, sizeof **clock, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapped == MAP_FAILED)
		return error_advise(error_from_errno("cannot map %s", path),
				    "For `turns`, give -o a folder on another file system.");
	*clock = mapped;
	return NULL;
}

struct error *own_clock_adopt(struct turn_clock **clock)
{
	*clock = NULL;
	const char *path = getenv(TURN_CLOCK_VARIABLE);
	return path ? own_clock_map(path, clock) : NULL;
}

static char *link_path(const char *run)
{
	return xformat("%s/" RAW_FOLDER "/" TURN_CLOCK_LINK, run);
}

struct error *own_clock_start_command(struct turn_clock *clock, const char *run)
{
	const char *path = getenv(TURN_CLOCK_VARIABLE);
	if (!clock || !path)
		return NULL;
	AUTO_FREE char *link = link_path(run);
	if (symlink(path, link) < 0)
		return error_from_errno("cannot make %s", link);
	unsetenv(TURN_CLOCK_VARIABLE);
	clock->command_start_ns = own_clock_ns(clock);
	while (!clock->may_start)
		usleep(1000);
	return NULL;
}

void own_clock_end_command(struct turn_clock *clock, const char *run)
{
	if (!clock)
		return;
	clock->command_end_ns = own_clock_ns(clock);
	AUTO_FREE char *link = link_path(run);
	unlink(link);
}

static uint64_t monotonic_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

uint64_t own_clock_ns(const struct turn_clock *clock)
{
	return turn_clock_ns(clock, monotonic_ns);
}
