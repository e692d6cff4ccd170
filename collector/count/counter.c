#include "count/counter.h"

#include "job.h"
#include "settings.h"
#include "sigsafe/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const struct count_plan *plan;

static struct settings settings;
static char result_path[PATH_MAX];
static int64_t own_rank;

static bool read_all(int fd, void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t length = pread(fd, (char *)bytes + done, size - done, (off_t)done);
		if (length <= 0 && (length == 0 || errno != EINTR))
			return false;
		done += length > 0 ? (size_t)length : 0;
	}
	return true;
}

static bool write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t length = write(fd, (const char *)bytes + done, size - done);
		if (length <= 0 && (length == 0 || errno != EINTR))
			return false;
		done += length > 0 ? (size_t)length : 0;
	}
	return true;
}

/** The first object that the loader lists is the program. */
static int is_planned_program(struct dl_phdr_info *program, size_t size, void *argument)
{
	const struct count_plan *header = argument;
	bool is_same_build;
	int module = install_identify(header, program, &is_same_build);
	return module >= 0 && header->modules[module].is_program ? 1 : -1;
}

/** The plan is copied, since its file is removed while forks of the program may live on. */
static const struct count_plan *read_plan(void)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/" COUNT_PLAN_FILE, settings.run);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	static struct count_plan header;
	void *whole = NULL;
	if (read_all(fd, &header, sizeof header) && header.magic == COUNT_MAGIC &&
	    dl_iterate_phdr(is_planned_program, &header) > 0 &&
	    (whole = memory_reserve(header.size, false)) && !read_all(fd, whole, header.size))
		whole = NULL;
	close(fd);
	return whole;
}

/** An empty result shows that a process began, should it never report. */
static bool announce(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	char host[HOST_NAME_MAX + 1] = "";
	gethostname(host, sizeof host - 1);
	snprintf(result_path, sizeof result_path, "%s/" COUNT_RESULT_PREFIX "%s.%d.%lx",
		 settings.run, strchr(host, '/') ? "" : host, (int)getpid(), now.tv_nsec);
	int fd = open(result_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return fd >= 0 && close(fd) == 0;
}

static bool has_other_threads(void)
{
	// The folder has two links of its own, and one for each thread.
	struct stat tasks;
	return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

void counter_start(void)
{
	static bool has_started;
	if (has_started || !environ)
		return;
	has_started = true;
	int saved_errno = errno;
	redirect_own_imports();
	const char *text = getenv(SETTINGS_VARIABLE);
	if (text && settings_parse(text, &settings) && settings.counts && (plan = read_plan())) {
		struct rank rank = rank_find(environ);
		bool is_rank = rank.rank && rank_digest(&rank) != settings.outer_rank;
		own_rank = is_rank ? strtol(rank.rank, NULL, 10) : -1;
		roofs_measure_once(settings.run);
		sys_page_size = (size_t)sysconf(_SC_PAGESIZE);
		if (announce() && !redirect_status() && !has_other_threads() && pool_init()) {
			leave_init();
			faults_init();
			install_new_modules(false);
		} else {
			plan = NULL;
		}
	}
	errno = saved_errno;
}

/**
 * The toolchain's start-up code has every library call this function, if there is one, after it is
 * relocated and before its constructors. Wrapping dlopen() would change where that searches.
 */
static void on_library(void)
{
	int saved_errno = errno;
	counter_start();
	if (plan)
		install_new_modules(false);
	errno = saved_errno;
}

EXPORTED void __gmon_start__(void) __attribute__((alias("on_library")));

bool counter_sees_libraries(void)
{
	// The loader fills this in with the definition that all libraries get.
	static void (*volatile const bound)(void) = __gmon_start__;
	return bound == on_library;
}

__attribute__((constructor)) static void start(void)
{
	counter_start();
}

static bool write_result(const struct count_result *result, size_t size,
			 const struct count_sample *samples)
{
	// A fork may report at the same time, so each writes under a name of its own.
	char aside[PATH_MAX + 32];
	snprintf(aside, sizeof aside, "%s/part.%d.%s", settings.run, (int)getpid(),
		 strrchr(result_path, '/') + 1);
	int fd = open(aside, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	bool is_written = fd >= 0 && write_all(fd, result, size) &&
			  write_all(fd, samples, result->sample_count * sizeof *samples);
	return fd >= 0 && close(fd) == 0 && is_written && rename(aside, result_path) == 0;
}

void counter_report(void)
{
	size_t size = sizeof(struct count_result) + plan->counter_count * sizeof(uint64_t);
	struct count_result *result = sys_allocate(size);
	if (!result)
		return;
	pool_sum(result, (uint64_t *)(result + 1));
	const struct count_sample *samples = samples_list(result);
	result->rank = own_rank;
	if (!write_result(result, size, samples) && errno == EMFILE) {
		// The program has used every descriptor. A child, which sends no signal as it ends,
		// can close one of its own.
		long child = syscall(SYS_clone, 0, 0, 0, 0, 0);
		if (child == 0) {
			close(STDIN_FILENO);
			syscall(SYS_exit_group, !write_result(result, size, samples));
		}
		while (child > 0 && waitpid((pid_t)child, NULL, __WALL) < 0 && errno == EINTR)
			;
	}
	munmap(result, size);
}
