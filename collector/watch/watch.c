// libcrossprof-watch.so, which a sweep preloads into a build to learn which files it uses; see
// watch_format.h. Each wrapper calls the real function and returns its result and its errno. The
// library holds no descriptor between calls, and a record that it cannot write is dropped.
// It also hands compilations to the stand-in; see stand_in_format.h.
#include "stand_in_format.h"
#include "watch_format.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static char log_path[PATH_MAX];
static enum watch_kind read_kind = WATCH_READ;
static bool notes_checks;

/** Append a record for @path, which is relative to the descriptor @folder, if it is a file. */
static void append(enum watch_kind kind, int folder, const char *path)
{
	struct stat status;
	if (syscall(SYS_newfstatat, folder, path, &status, 0) < 0 || !S_ISREG(status.st_mode))
		return;
	char record[PATH_MAX + 32];
	long length = snprintf(record, sizeof record, "%c%llx ", kind,
			       (unsigned long long)watch_stamp(&status));
	if (*path != '/') {
		char link[32];
		snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
		long size = folder == AT_FDCWD ? syscall(SYS_getcwd, record + length, PATH_MAX) - 1
					       : readlink(link, record + length, PATH_MAX);
		if (size <= 0)
			return;
		length += size;
		record[length++] = '/';
	}
	size_t size = strlen(path) + 1;
	if ((size_t)length + size > sizeof record)
		return;
	memcpy(record + length, path, size);
	long log = syscall(SYS_openat, AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (log < 0)
		return;
	syscall(SYS_write, log, record, (size_t)length + size);
	syscall(SYS_close, log);
}

static void note(enum watch_kind kind, int folder, const char *path)
{
	int saved_errno = errno;
	if (*log_path && path)
		append(kind, folder, path);
	errno = saved_errno;
}

static bool is_named(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

/** Whether the arguments of `cp` ask for more than one file. */
static bool copies_many(int argc, char **argv)
{
	int operands = 0;
	for (int i = 1; i < argc; i++) {
		if (*argv[i] != '-')
			operands++;
		else if (strpbrk(argv[i], "rRa"))
			return true;
	}
	return operands > 2;
}

/** Become the stand-in if the build has one, and this program, called @name, is a compiler. */
static void yield_to_stand_in(const char *name, int argc, char **argv)
{
	const char *stand_in = getenv(STAND_IN_VARIABLE);
	char *called = (char *)getauxval(AT_EXECFN);
	bool is_launcher =
		argc > 1 && *argv[1] != '-' && is_remote_compiler_launcher(basename(called));
	if (!stand_in || argc < 1 || !(is_launcher || compiler_name_parse(name).family))
		return;
	char **words = calloc((size_t)argc + 2, sizeof *words);
	if (words) {
		words[0] = STAND_IN_PROGRAM;
		words[1] = called;
		memcpy(words + 2, argv + 1, (size_t)(argc - 1) * sizeof *words);
		execv(stand_in, words);
	}
	// Going on would build the wrong thing.
	perror(stand_in);
	_exit(EXIT_FAILURE);
}

__attribute__((constructor)) static void start(int argc, char **argv)
{
	static const char *const copiers[] = {"tar",  "gtar", "bsdtar", "rsync",
					      "cpio", "git",  NULL};
	static const char *const checkers[] = {"make", "gmake", "ninja", "ccache", NULL};
	const char *log = getenv(WATCH_VARIABLE);
	if (!log || strlen(log) >= sizeof log_path)
		return;
	int saved_errno = errno;
	memcpy(log_path, log, strlen(log) + 1);
	char program[PATH_MAX] = "";
	if (readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
		const char *name = basename(program);
		yield_to_stand_in(name, argc, argv);
		notes_checks = is_named(name, checkers);
		if (is_named(name, copiers) || (strcmp(name, "cp") == 0 && copies_many(argc, argv)))
			read_kind = WATCH_COPIED;
	}
	// This is the name that was executed, which may be that of a link or of a script.
	note(WATCH_EXECUTED, AT_FDCWD, (const char *)getauxval(AT_EXECFN));
	errno = saved_errno;
}

/** A build may run a program with AddressSanitizer, which by default refuses to be loaded second.
 */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}

// This defines the function @name, which evaluates @then if the real one's `result` is not
// @failure. The label keeps the name free of the headers' declarations and redirections.
#define WRAP(type, name, parameters, arguments, first, failure, then)                              \
	type watch_##name parameters __asm__(#name);                                               \
	type watch_##name parameters                                                               \
	{                                                                                          \
		static __typeof__(watch_##name) *real;                                             \
		__typeof__(real) function = __atomic_load_n(&real, __ATOMIC_RELAXED);              \
		if (!function && !(function = dlsym(RTLD_NEXT, #name))) {                          \
			errno = ENOSYS;                                                            \
			return failure;                                                            \
		}                                                                                  \
		__atomic_store_n(&real, function, __ATOMIC_RELAXED);                               \
		first;                                                                             \
		type result = function arguments;                                                  \
		if (result != (failure))                                                           \
			(then);                                                                    \
		return result;                                                                     \
	}

#define TAKE_MODE                                                                                  \
	va_list rest;                                                                              \
	va_start(rest, flags);                                                                     \
	mode_t mode =                                                                              \
		flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;    \
	va_end(rest)

static void note_open(int folder, const char *path, int flags)
{
	// Fortran opens a file for both directions by default, even if it only reads it.
	bool writes = (flags & O_ACCMODE) == O_WRONLY || flags & (O_CREAT | O_TRUNC);
	note(writes ? WATCH_WRITTEN : read_kind, folder, path);
}

static void note_stream(const char *path, const char *mode)
{
	note(*mode == 'r' ? read_kind : WATCH_WRITTEN, AT_FDCWD, path);
}

static void note_check(const char *path)
{
	if (notes_checks)
		note(WATCH_CHECKED, AT_FDCWD, path);
}

// The C library has each of these functions under two names, one for large files.
#define WRAP_FILE_FUNCTIONS(bits)                                                                  \
	WRAP(int, open##bits, (const char *path, int flags, ...), (path, flags, mode), TAKE_MODE,  \
	     -1, note_open(AT_FDCWD, path, flags))                                                 \
	WRAP(int, openat##bits, (int folder, const char *path, int flags, ...),                    \
	     (folder, path, flags, mode), TAKE_MODE, -1, note_open(folder, path, flags))           \
	WRAP(int, __open##bits##_2, (const char *path, int flags), (path, flags), , -1,            \
	     note_open(AT_FDCWD, path, flags))                                                     \
	WRAP(int, __openat##bits##_2, (int folder, const char *path, int flags),                   \
	     (folder, path, flags), , -1, note_open(folder, path, flags))                          \
	WRAP(int, creat##bits, (const char *path, mode_t mode), (path, mode), , -1,                \
	     note(WATCH_WRITTEN, AT_FDCWD, path))                                                  \
	WRAP(FILE *, fopen##bits, (const char *path, const char *mode), (path, mode), , NULL,      \
	     note_stream(path, mode))                                                              \
	WRAP(FILE *, freopen##bits, (const char *path, const char *mode, FILE *stream),            \
	     (path, mode, stream), , NULL, note_stream(path, mode))                                \
	WRAP(int, stat##bits, (const char *path, void *status), (path, status), , -1,              \
	     note_check(path))                                                                     \
	WRAP(int, __xstat##bits, (int version, const char *path, void *status),                    \
	     (version, path, status), , -1, note_check(path))

WRAP_FILE_FUNCTIONS()
WRAP_FILE_FUNCTIONS(64)

WRAP(int, rename, (const char *from, const char *to), (from, to), , -1,
     note(WATCH_WRITTEN, AT_FDCWD, to))
WRAP(int, renameat, (int old, const char *from, int folder, const char *to),
     (old, from, folder, to), , -1, note(WATCH_WRITTEN, folder, to))
WRAP(int, renameat2, (int old, const char *from, int folder, const char *to, unsigned flags),
     (old, from, folder, to, flags), , -1, note(WATCH_WRITTEN, folder, to))
WRAP(int, linkat, (int old, const char *from, int folder, const char *to, int flags),
     (old, from, folder, to, flags), , -1, note(read_kind, old, from))
