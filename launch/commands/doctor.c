#include "agent.h"
#include "base/files.h"
#include "base/text.h"
#include "commands/commands.h"
#include "machine.h"
#include "messages.h"
#include "program.h"
#include "sampling.h"
#include "unwinder_file.h"

#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#define XFS_MAGIC 0x58465342 // not in the headers of Linux 4.18

enum grade {
	GRADE_OK,
	GRADE_LIMIT,
	GRADE_BROKEN,
};

/** Returns whether crossprof can record despite it. */
static bool __attribute__((format(printf, 4, 5)))
finding(enum grade grade, const char *topic, const char *remedy, const char *format, ...)
{
	static const char *const words[] = {"ok", "limit", "broken"};
	AUTO_BUFFER struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vformat(&text, format, arguments);
	va_end(arguments);
	AUTO_FREE char *safe = printable(buffer_text(&text));
	printf("%-7s%-16s%s\n", words[grade], topic, safe);
	if (grade != GRADE_OK)
		printf("%23s%s\n", "", remedy);
	return grade != GRADE_BROKEN;
}

static bool check_installation(void)
{
	AUTO_FREE char *collector = NULL;
	AUTO_FREE char *agent = NULL;
	struct error *error = collector_find(&collector);
	if (!error)
		error = agent_find(&agent);
	bool usable = error ? finding(GRADE_BROKEN, "collector", error->remedy, "%s", error->cause)
			    : finding(GRADE_OK, "collector", NULL, "%s", collector);
	error_free(error);
	return usable;
}

static bool check_engine(void)
{
	int failure = machine_try_perf(false);
	if (!failure)
		return finding(GRADE_OK, "engine", NULL, "perf");
	AUTO_FREE char *obstacle = machine_perf_obstacle(failure);
	if (machine_timers_are_harmless())
		return finding(GRADE_LIMIT, "engine",
			       "Ask for kernel.perf_event_paranoid=2, or have the container allow "
			       "perf_event_open.",
			       "timer, at the kernel's tick rate at most: %s", obstacle);
	return finding(
		GRADE_BROKEN, "engine",
		"Ask for kernel.perf_event_paranoid=2, or accept the risk with --engine timer.",
		"none: %s, and this kernel's timers can interrupt system calls", obstacle);
}

static bool kernel_symbols_are_readable(void)
{
	FILE *list = fopen("/proc/kallsyms", "re");
	char line[1024];
	bool readable = false;
	for (int i = 0; list && !readable && i < 10000 && fgets(line, sizeof line, list); i++)
		readable = strtoull(line, NULL, 16) != 0;
	if (list)
		fclose(list);
	return readable;
}

static void check_kernel_samples(void)
{
	if (machine_try_perf(true))
		finding(GRADE_LIMIT, "kernel samples",
			"Time by kernel function needs kernel.perf_event_paranoid=1.",
			"not permitted (perf_event_paranoid is %ld): kernel time %s",
			machine_setting("perf_event_paranoid", 2),
			machine_try_perf(false) ? "goes to its callers" : "is one row");
	else if (!kernel_symbols_are_readable())
		finding(GRADE_LIMIT, "kernel samples", "Names need kernel.kptr_restrict=0.",
			"permitted, but /proc/kallsyms hides its addresses: kernel time is one "
			"row");
	else
		finding(GRADE_OK, "kernel samples", NULL, "by function");
}

static void check_counters(void)
{
	int failure = machine_try_counters();
	if (failure)
		finding(GRADE_LIMIT, "counters",
			"Times do not need them. They take perf_event, and bare metal or a virtual "
			"PMU.",
			"no hardware counters (%s)", strerror(failure));
	else
		finding(GRADE_OK, "counters", NULL, "the hardware's cycle counter opens");
}

static void check_locked_memory(void)
{
	long page_kib = sysconf(_SC_PAGESIZE) / 1024;
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	long allowance_kib = machine_setting("perf_event_mlock_kb", 0) * cpus;
	const long most_pages_per_thread = 4;
	long threads = allowance_kib / (most_pages_per_thread * page_kib);
	struct rlimit limit = {0};
	getrlimit(RLIMIT_MEMLOCK, &limit);
	AUTO_FREE char *own =
		limit.rlim_cur == RLIM_INFINITY
			? xstrdup("unlimited")
			: xformat("%llu KiB", (unsigned long long)limit.rlim_cur / 1024);
	finding(threads >= 2 * cpus ? GRADE_OK : GRADE_LIMIT, "locked memory",
		"Further threads use the timer. Ask for a larger kernel.perf_event_mlock_kb.",
		"rings for %ld threads or more; the job's own limit (%s) is not touched", threads,
		own);
}

static void check_call_paths(void)
{
	static const char *const paths[] = UNWINDER_PATHS;
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		if (access(paths[i], R_OK) == 0) {
			finding(GRADE_OK, "call paths", NULL, "through %s", paths[i]);
			return;
		}
	}
	finding(GRADE_LIMIT, "call paths",
		"Install libunwind. The function table does not need it.", "%s is missing",
		paths[0]);
}

static void check_launchers(void)
{
	static const char *const names[] = {"mpirun", "mpiexec", "mpirun.openmpi", "mpirun.mpich",
					    "srun",   "flux",    "aprun"};
	bool any = false;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		AUTO_FREE char *path = program_find(names[i], getenv("PATH"));
		AUTO_FREE char *target = path ? realpath(path, NULL) : NULL;
		if (!target)
			continue;
		const char *kind = starts_with_any(base_name(target), "orterun prterun")
					   ? " (Open MPI)"
				   : strstr(target, "hydra") ? " (MPICH or Intel MPI)"
							     : "";
		finding(GRADE_OK, any ? "" : "launchers", NULL, "%s%s", path, kind);
		any = true;
	}
	if (!any)
		finding(GRADE_LIMIT, "launchers",
			"Load your MPI's module. Plain programs need none.", "none in PATH");
}

/** Such a disk may still be exported to the other hosts, or have its twin on each. */
static bool is_on_own_disk(const char *path)
{
	static const uint32_t own_kinds[] = {TMPFS_MAGIC, EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
					     OVERLAYFS_SUPER_MAGIC, XFS_MAGIC};
	struct statfs disk = {0};
	statfs(path, &disk);
	for (size_t i = 0; i < COUNT_OF(own_kinds); i++)
		if ((uint32_t)disk.f_type == own_kinds[i])
			return true;
	return false;
}

static void check_disks(void)
{
	AUTO_FREE char *programs = installed_path("bin");
	if (is_on_own_disk(programs))
		finding(GRADE_LIMIT, "other hosts",
			"A job on several needs it at this path on each.",
			"crossprof is on this host's own disk");
	if (is_on_own_disk("."))
		finding(GRADE_LIMIT, "other hosts",
			"Give -o a shared folder, or gather each host's raw files afterwards.",
			"the current folder is on this host's own disk");
}

static int run(const struct arguments *arguments)
{
	if (arguments->words.count)
		return usage_error(arguments, error_new("`doctor` takes no arguments"));
	bool usable = check_installation();
	usable &= check_engine();
	check_kernel_samples();
	check_counters();
	check_locked_memory();
	check_call_paths();
	check_launchers();
	check_disks();
	return usable ? STATUS_DONE : STATUS_FAILED;
}

const struct command doctor_command = {
	.name = "crossprof doctor",
	.summary = "show what this machine allows",
	.example = "crossprof doctor\nsrun -n 1 crossprof doctor",
	.usage = "",
	.details =
		"Show what this machine lets you sample, with the remedy for each limit. Run it\n"
		"on a compute node too: those are often set up differently. The exit status is\n"
		"1 if nothing could be recorded here.",
	.run = run,
};
