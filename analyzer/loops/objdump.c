#include "loops/objdump.h"

#include "base/text.h"

#include <elf.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_S 10
#define MAX_LISTING_SIZE (64 << 20)

static int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/** In a process group of its own, so that a wrapper script can be ended with its children. */
static int spawn(const char *program, int machine, int input, int output, pid_t *pid)
{
	bool arm = machine == EM_AARCH64;
	const char *words[] = {program,
			       "-Dz",
			       "--no-show-raw-insn",
			       "-bbinary",
			       arm ? "-maarch64" : "-mi386:x86-64",
			       arm ? "-EL" : "-Mintel",
			       "/proc/self/fd/0",
			       NULL};
	AUTO_ARRAY ARRAY(const char *) environment = {0};
	for (char **entry = environ; entry && *entry; entry++)
		if (!starts_with_any(*entry, "LC_ALL= LD_PRELOAD="))
			ARRAY_PUSH(&environment, *entry);
	ARRAY_PUSH(&environment, "LC_ALL=C");
	ARRAY_PUSH(&environment, NULL);

	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
	int failure = posix_spawnp(pid, program, &actions, &attributes, (char **)words,
				   (char **)environment.items);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

static bool read_to_end(int fd, int64_t deadline_ms, struct buffer *listing)
{
	for (int64_t left_ms;
	     (left_ms = deadline_ms - now_ms()) > 0 && listing->length < MAX_LISTING_SIZE;) {
		if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)left_ms) <= 0)
			continue;
		char bytes[1 << 16];
		ssize_t size = read(fd, bytes, sizeof bytes);
		if (size <= 0)
			return size == 0;
		buffer_add_bytes(listing, bytes, (size_t)size);
	}
	return false;
}

/** Where SIGCHLD is ignored there is no status, and the listing has to speak for itself. */
static bool reap(pid_t pid, int64_t deadline_ms, int *status)
{
	while (waitpid(pid, status, WNOHANG) == 0) {
		if (now_ms() >= deadline_ms)
			return false;
		usleep(200);
	}
	return true;
}

static struct error *run(const char *program, int machine, int input, struct buffer *listing)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_from_errno("cannot run %s", program);
	AUTO_CLOSE int output = ends[0];
	pid_t pid;
	int failure = spawn(program, machine, input, ends[1], &pid);
	close(ends[1]);
	if (failure)
		return error_new("cannot run %s: %s", program, strerror(failure));

	int64_t deadline_ms = now_ms() + (int64_t)PATIENCE_S * 1000;
	int status = 0;
	if (read_to_end(output, deadline_ms, listing) && reap(pid, deadline_ms, &status))
		return status ? error_new("%s failed", program) : NULL;
	kill(-pid, SIGKILL);
	reap(pid, now_ms() + 1000, &status); // on a dead file system, not even that ends it
	return error_new("%s did not finish", program);
}

static struct error *try_program(const char *program, int machine, int input, size_t size,
				 instruction_list *instructions)
{
	const size_t longest_instruction = 15;
	AUTO_BUFFER struct buffer listing = {0};
	TRY(run(program, machine, input, &listing));
	listing_parse(machine, buffer_text(&listing), instructions);
	if (instructions->count &&
	    instructions->items[instructions->count - 1].address + longest_instruction >= size)
		return NULL;
	instructions->count = 0;
	return error_new("%s did not list the code", program);
}

static bool is_native(int machine)
{
	extern const Elf64_Ehdr own_header __asm__("__ehdr_start");
	return machine == own_header.e_machine;
}

struct error *objdump_disassemble(int machine, const struct buffer *code,
				  instruction_list *instructions)
{
	// The limit on a file's size holds in memory too, and passing it is fatal.
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < code->length)
		return error_new("`ulimit -f` leaves no room for objdump's input");
	AUTO_CLOSE int input = memfd_create("code", MFD_CLOEXEC);
	if (input < 0 || pwrite(input, code->bytes, code->length, 0) != (ssize_t)code->length)
		return error_from_errno("cannot hand the code to objdump");

	const char *chosen = getenv(OBJDUMP_VARIABLE);
	if (chosen && *chosen)
		return try_program(chosen, machine, input, code->length, instructions);
	if (is_native(machine))
		return try_program("objdump", machine, input, code->length, instructions);
	struct error *error = try_program(machine == EM_AARCH64 ? "aarch64-linux-gnu-objdump"
								: "x86_64-linux-gnu-objdump",
					  machine, input, code->length, instructions);
	if (!error)
		return NULL;
	// Some are built for every machine.
	struct error *second = try_program("objdump", machine, input, code->length, instructions);
	error_free(second);
	if (!instructions->count)
		return error;
	error_free(error);
	return NULL;
}
