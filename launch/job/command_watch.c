#include "job/command_watch.h"

#include "base/files.h"
#include "base/text.h"
#include "job.h"
#include "job/own_clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Polls are a hundredth of the time so far apart, within these bounds. That keeps both their cost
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
	bool is_in_launcher; // The last poll saw a launcher.
	uint64_t last_poll_ns;
	struct launcher_span items[MAX_SPANS];
};

/** What one poll of the processes found. */
struct poll_result {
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

/** The name of process @pid, or NULL if it has ended, even if it has not been reaped. */
static char *name_if_alive(pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/stat", pid);
	AUTO_BUFFER struct buffer stat = {0};
	error_free(file_read(path, 1 << 12, &stat));
	const char *start = strchr(buffer_text(&stat), '('),
		   *end = strrchr(buffer_text(&stat), ')');
	return start && end > start && !starts_with(end, ") Z")
		       ? xstrndup(start + 1, (size_t)(end - start - 1))
		       : NULL;
}

/** Examine the descendants of @parent, until a launcher has been found and examined. */
static void poll_below(pid_t parent, uint32_t depth, struct poll_result *found)
{
	AUTO_ARRAY index_list children = {0};
	if (depth < MAX_DEPTH)
		list_children(parent, &children);
	bool is_below_launcher = found->launcher;
	ARRAY_EACH(child, &children) {
		pid_t pid = (pid_t)*child;
		AUTO_FREE char *own_name = pid == getpid() ? NULL : name_if_alive(pid);
		if (!own_name)
			continue;
		const char *name = name_without_ompi_prefix(own_name);
		bool is_queued = is_one_of(name, strlen(name), QUEUE_LAUNCHERS);
		bool is_launcher = is_queued || starts_with_any(name, MPI_LAUNCHERS);
		if (is_below_launcher)
			found->has_ranks = !is_launcher && !starts_with_any(name, MPI_HELPERS);
		else if (is_launcher)
			found->launcher = pid;
		if (!is_queued && !found->has_ranks)
			poll_below(pid, depth + 1, found);
		if (is_below_launcher ? found->has_ranks : found->launcher != 0)
			return;
	}
}

static void add_span(struct shared_spans *spans, uint64_t end_ns, bool continues)
{
	struct launcher_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
	if (last && continues && last->end_ns == spans->last_poll_ns) {
		last->end_ns = end_ns;
	} else if (spans->count < MAX_SPANS) {
		spans->items[spans->count] =
			(struct launcher_span){.start_ns = spans->last_poll_ns, .end_ns = end_ns};
		spans->count++;
	}
}

/** The time between two polls is a launcher's unless both saw the same ranks, or no launcher. */
static _Noreturn void watch_until_killed(const struct command_watch *watch, pid_t parent)
{
	struct shared_spans *spans = watch->spans;
	struct poll_result last = {0};
	for (pid_t span_launcher = 0; getppid() == parent;) {
		uint64_t pause_ns = spans->last_poll_ns / 100;
		pause_ns = pause_ns < SHORTEST_PAUSE_NS  ? SHORTEST_PAUSE_NS
			   : pause_ns > LONGEST_PAUSE_NS ? LONGEST_PAUSE_NS
							 : pause_ns;
		nanosleep(&(struct timespec){.tv_nsec = (long)pause_ns}, NULL);
		struct poll_result found = {0};
		poll_below(parent, 0, &found);
		uint64_t time_ns = own_clock_ns(watch->clock) - watch->start_ns;
		if (found.launcher != last.launcher ||
		    (found.launcher && !(found.has_ranks && last.has_ranks))) {
			pid_t launcher = last.launcher ? last.launcher : found.launcher;
			add_span(spans, time_ns, launcher == span_launcher);
			span_launcher = launcher;
		}
		spans->is_in_launcher = found.launcher;
		spans->last_poll_ns = time_ns;
		last = found;
	}
	_exit(0);
}

void command_watch_start(struct command_watch *watch, const struct turn_clock *clock)
{
	*watch = (struct command_watch){.clock = clock};
	bool times_programs_only = compare_optional(getenv(PROGRAMS_ONLY_VARIABLE), "1") == 0;
	unsetenv(PROGRAMS_ONLY_VARIABLE);
	if (times_programs_only || !path_exists("/proc/thread-self/children"))
		return;
	watch->spans = mmap(NULL, sizeof *watch->spans, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (watch->spans == MAP_FAILED)
		return;
	watch->start_ns = own_clock_ns(watch->clock);
	watch->date_ns = now_ns(CLOCK_REALTIME) - (now_ns(CLOCK_MONOTONIC) - watch->start_ns);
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
	uint64_t length_ns = own_clock_ns(watch->clock) - watch->start_ns;
	kill(watch->watcher, SIGKILL);
	while (waitpid(watch->watcher, NULL, 0) < 0 && errno == EINTR)
		;
	struct shared_spans *spans = watch->spans;
	if (spans->is_in_launcher && spans->last_poll_ns < length_ns)
		add_span(spans, length_ns, true);
	times->date_ns = watch->date_ns;
	times->length_ns = length_ns;
	for (uint32_t i = 0; i < spans->count; i++)
		ARRAY_PUSH(&times->launcher_spans, spans->items[i]);
	munmap(spans, sizeof *spans);
}
