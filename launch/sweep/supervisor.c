#include "sweep/supervisor.h"

#include "base/files.h"
#include "base/map.h"
#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

// Launchers need a moment to end their ranks on other hosts.
#define GRACE_S 5
#define KILLING_S 10
#define POLL_US 20000

static sigset_t stop_signals, original_mask;
static int stop_signal;
static index_list stop_pipes; // the sweep's ends, which no supervisor may hold open

void supervisor_hold_signals(void)
{
	static const int stopping[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
				       SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM};
	sigemptyset(&stop_signals);
	for (size_t i = 0; i < COUNT_OF(stopping); i++) {
		struct sigaction action;
		// A signal that is ignored, as under nohup, stays ignored.
		if (sigaction(stopping[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&stop_signals, stopping[i]);
	}
	signal(SIGCHLD, SIG_DFL);
	sigset_t held = stop_signals;
	sigaddset(&held, SIGCHLD);
	sigprocmask(SIG_BLOCK, &held, &original_mask);
}

int supervisor_stop_signal(void)
{
	int signo = sigtimedwait(&stop_signals, NULL, &(struct timespec){0});
	if (signo > 0 && !stop_signal)
		stop_signal = signo;
	return stop_signal;
}

void supervisor_forget_signal(void)
{
	stop_signal = 0;
}

void supervisor_release_signals(void)
{
	// A shell's loop goes on unless its command dies of the Ctrl-C.
	if (stop_signal == SIGINT)
		raise(SIGINT);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

static uint32_t parent_of(const char *pid)
{
	AUTO_FREE char *path = xformat("/proc/%s/stat", pid);
	AUTO_BUFFER struct buffer stat = {0};
	error_free(file_read(path, 1 << 20, &stat));
	const char *name_end = strrchr(buffer_text(&stat), ')'); // " STATE PARENT" follows it.
	return name_end && strlen(name_end) > 4 ? (uint32_t)strtoul(name_end + 4, NULL, 10) : NONE;
}

static void signal_descendants(int signo)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list("/proc", &names));
	AUTO_MAP struct map parents = {0};
	ARRAY_EACH(name, &names)
		if (count_digits(*name))
			*map_at(&parents, strtoul(*name, NULL, 10)) = parent_of(*name);
	const uint32_t self = (uint32_t)getpid();
	MAP_EACH(process, &parents) {
		uint32_t ancestor = process->value;
		for (size_t steps = parents.count; steps && ancestor != self && ancestor != NONE;
		     steps--)
			ancestor = map_get(&parents, ancestor);
		if (ancestor == self)
			kill((pid_t)process->key, signo);
	}
}

static bool has_children(void)
{
	pid_t ended;
	while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return ended == 0;
}

static void end_descendants(void)
{
	if (!has_children())
		return;
	signal_descendants(SIGTERM);
	signal_descendants(SIGCONT);
	const double start_s = clock_s();
	while (has_children() && clock_s() < start_s + GRACE_S + KILLING_S) {
		if (clock_s() > start_s + GRACE_S)
			signal_descendants(SIGKILL);
		usleep(POLL_US);
	}
}

/** Wait for the command's status, or return -1 once the sweep closes @stop_pipe or dies. */
static int watch(pid_t command, int stop_pipe, int child_signals)
{
	for (;;) {
		int status;
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
			if (ended == command)
				return shell_status(status);
		struct pollfd events[] = {{.fd = stop_pipe, .events = POLLIN},
					  {.fd = child_signals, .events = POLLIN}};
		struct signalfd_siginfo info;
		poll(events, COUNT_OF(events), 1000);
		if (events[0].revents ||
		    (events[1].revents && read(child_signals, &info, sizeof info) < 0))
			return -1;
	}
}

static int supervise(struct subprocess command, int stop_pipe)
{
	// In its own session, the supervisor gets no signal meant for the sweep's process group.
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sigset_t children;
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	int child_signals = signalfd(-1, &children, SFD_CLOEXEC);

	command.has_own_group = true; // A script's `kill 0` must spare the supervisor.
	command.signal_mask = &original_mask;
	if (subprocess_start(&command))
		return STATUS_CANNOT_RUN;
	int status = watch(command.pid, stop_pipe, child_signals);
	if (status == STATUS_CANNOT_RUN && (errno = subprocess_failure(&command)))
		dprintf(command.streams[STDERR_FILENO], "cannot run %s in %s: %m\n",
			command.program, command.folder);
	// The command is our shell or `record`. On SIGTERM it would send mpirun a second one.
	if (status < 0)
		kill(command.pid, SIGKILL);
	// A successful command may leave a process on purpose, such as a compiler's cache server.
	if (status != 0)
		end_descendants();
	return status < 0 ? STATUS_SIGNAL_BASE + SIGTERM : status;
}

void supervisor_wait(double seconds)
{
	sigset_t signals = stop_signals;
	sigaddset(&signals, SIGCHLD);
	struct timespec timeout = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
	int signo = sigtimedwait(&signals, NULL, &timeout);
	if (signo > 0 && signo != SIGCHLD && !stop_signal)
		stop_signal = signo;
}

struct error *supervisor_start(const struct subprocess *command, struct supervised *supervised)
{
	int stop_pipe[2];
	if (pipe2(stop_pipe, O_CLOEXEC) < 0)
		return error_from_errno("cannot make a pipe");
	ARRAY_PUSH(&stop_pipes, (uint32_t)stop_pipe[1]);
	*supervised = (struct supervised){.pid = fork(), .stop_pipe = stop_pipe[1]};
	if (supervised->pid == 0) {
		ARRAY_EACH(fd, &stop_pipes)
			close((int)*fd);
		_exit(supervise(*command, stop_pipe[0]));
	}
	struct error *error =
		supervised->pid < 0 ? error_from_errno("cannot start a process") : NULL;
	close(stop_pipe[0]);
	if (error)
		supervisor_end(supervised);
	return error;
}

void supervisor_end(struct supervised *supervised)
{
	for (uint32_t i = 0; i < stop_pipes.count; i++)
		if ((int)stop_pipes.items[i] == supervised->stop_pipe)
			stop_pipes.items[i] = stop_pipes.items[--stop_pipes.count];
	if (supervised->stop_pipe >= 0)
		close(supervised->stop_pipe);
	supervised->stop_pipe = -1;
}

bool supervisor_has_ended(struct supervised *supervised, int *status)
{
	if (supervised->pid && waitpid(supervised->pid, &supervised->status, WNOHANG) == 0)
		return false;
	supervised->pid = 0;
	supervisor_end(supervised);
	*status = shell_status(supervised->status);
	return true;
}
