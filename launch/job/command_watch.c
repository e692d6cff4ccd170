#include "job/command_watch.h"

#include "base/files.h"
#include "base/text.h"
#include "job.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Looks are a hundredth of the time so far apart, within these bounds. That keeps both their cost
// to the job and the error at each end of a span near or under 1%.
#define SHORTEST_PAUSE_NS 10000000u
#define LONGEST_PAUSE_NS 500000000u

#define MAX_SPANS 65536
#define MAX_DEPTH 32

// These may wait in a queue, and what they start need not descend from them.
#define QUEUE_LAUNCHERS "srun salloc sbatch qsub qrsh bsub jsrun lrun aprun flux oarsub"
#define MPI_LAUNCHERS "mpirun mpiexec orterun prterun prun oshrun"
#define MPI_HELPERS "orted prte hydra_ pmi_proxy ssh rsh crossprof-exec"

struct shared_spans {
	uint32_t count;
	bool is_in_launcher; // The last look saw a launcher.
	uint64_t last_look_ns;
	struct launcher_span items[MAX_SPANS];
};

/** What one look at the processes found. */
struct look {
	pid_t launcher; // the first one, or 0
	bool has_ranks; // The launcher has started a program on this host.
};

static uint64_t now_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static void list_children(pid_t pid, index_list *children)
{
	AUTO_FREE char *folder = xformat("/proc/%d/task", pid);
	AUTO(string_list_fini) string_list threads = {0};
	error_free(folder_list(folder, &threads));
	ARRAY_EACH(thread, &threads) {
		AUTO_FREE char *path = xformat("%s/%s/children", folder, *thread);
		AUTO_BUFFER struct buffer text = {0};
		error_free(file_read(path, 1 << 20, &text));
		char *end;
		for (const char *at = buffer_text(&text); count_digits(at);
		     at = end + (*end == ' '))
			ARRAY_PUSH(children, (uint32_t)strtoul(at, &end, 10));
	}
}

/** Look at the descendants of @parent, until a launcher has been found and examined. */
static void look_below(pid_t parent, uint32_t depth, struct look *look)
{
	AUTO_ARRAY index_list children = {0};
	if (depth < MAX_DEPTH)
		list_children(parent, &children);
	bool is_below_launcher = look->launcher;
	ARRAY_EACH(child, &children) {
		pid_t pid = (pid_t)*child;
		AUTO_FREE char *path = xformat("/proc/%d/comm", pid);
		AUTO_BUFFER struct buffer comm = {0};
		error_free(file_read(path, 1 << 12, &comm));
		if (pid == getpid() || !comm.length)
			continue;
		buffer_truncate(&comm, comm.length - 1);
		const char *name = name_without_ompi_prefix(comm.bytes);
		bool is_queued = is_one_of(name, strlen(name), QUEUE_LAUNCHERS);
		bool is_launcher = is_queued || starts_with_any(name, MPI_LAUNCHERS);
		if (is_below_launcher)
			look->has_ranks = !is_launcher && !starts_with_any(name, MPI_HELPERS);
		else if (is_launcher)
			look->launcher = pid;
		if (!is_queued && !look->has_ranks)
			look_below(pid, depth + 1, look);
		if (is_below_launcher ? look->has_ranks : look->launcher != 0)
			return;
	}
}

static void add_span(struct shared_spans *spans, uint64_t end_ns, bool continues)
{
	struct launcher_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
	if (last && continues && last->end_ns == spans->last_look_ns) {
		last->end_ns = end_ns;
	} else if (spans->count < MAX_SPANS) {
		spans->items[spans->count] =
			(struct launcher_span){.start_ns = spans->last_look_ns, .end_ns = end_ns};
		spans->count++;
	}
}

/** The time between two looks is a launcher's unless both saw the same ranks, or no launcher. */
static _Noreturn void watch_until_killed(const struct command_watch *watch, pid_t parent)
{
	struct shared_spans *spans = watch->spans;
	struct look last = {0};
	for (pid_t span_launcher = 0; getppid() == parent;) {
		uint64_t pause_ns = spans->last_look_ns / 100;
		pause_ns = pause_ns < SHORTEST_PAUSE_NS  ? SHORTEST_PAUSE_NS
			   : pause_ns > LONGEST_PAUSE_NS ? LONGEST_PAUSE_NS
							 : pause_ns;
		nanosleep(&(struct timespec){.tv_nsec = (long)pause_ns}, NULL);
		struct look look = {0};
		look_below(parent, 0, &look);
		uint64_t time_ns = now_ns(CLOCK_MONOTONIC) - watch->start_ns;
		if (look.launcher != last.launcher ||
		    (look.launcher && !(look.has_ranks && last.has_ranks))) {
			pid_t launcher = last.launcher ? last.launcher : look.launcher;
			add_span(spans, time_ns, launcher == span_launcher);
			span_launcher = launcher;
		}
		spans->is_in_launcher = look.launcher;
		spans->last_look_ns = time_ns;
		last = look;
	}
	_exit(0);
}

void command_watch_start(struct command_watch *watch)
{
	*watch = (struct command_watch){0};
	bool times_programs_only = compare_optional(getenv(PROGRAMS_ONLY_VARIABLE), "1") == 0;
	unsetenv(PROGRAMS_ONLY_VARIABLE);
	if (times_programs_only || !path_exists("/proc/thread-self/children"))
		return;
	watch->spans = mmap(NULL, sizeof *watch->spans, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (watch->spans == MAP_FAILED)
		return;
	watch->start_ns = now_ns(CLOCK_MONOTONIC);
	watch->date_ns = now_ns(CLOCK_REALTIME);
	// The watcher outlasts the signals that are meant for the job, but never its parent.
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid_t parent = getpid(), watcher = fork();
	if (watcher == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, "crossprof-watch");
		watch_until_killed(watch, parent);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (watcher < 0)
		munmap(watch->spans, sizeof *watch->spans);
	else
		watch->watcher = watcher;
}

void command_watch_stop(struct command_watch *watch, struct command_times *times)
{
	if (!watch->watcher)
		return;
	uint64_t length_ns = now_ns(CLOCK_MONOTONIC) - watch->start_ns;
	kill(watch->watcher, SIGKILL);
	while (waitpid(watch->watcher, NULL, 0) < 0 && errno == EINTR)
		;
	struct shared_spans *spans = watch->spans;
	if (spans->is_in_launcher && spans->last_look_ns < length_ns)
		add_span(spans, length_ns, true);
	times->date_ns = watch->date_ns;
	times->length_ns = length_ns;
	for (uint32_t i = 0; i < spans->count; i++)
		ARRAY_PUSH(&times->launcher_spans, spans->items[i]);
	munmap(spans, sizeof *spans);
}
