// The functions that the collector wraps, and glibc's own. redirect.h tells how calls get to us.
//
// They are found by reading the loaded libraries' symbol tables. dlsym() would take the loader's
// lock and, before glibc 2.34, allocate; and a wrapper can be called by the allocator itself.
#pragma once

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <threads.h>
#include <unistd.h>

/** This marks a wrapper, or one of the names in exports.map. */
#define EXPORT __attribute__((visibility("default")))

// pthread_atfork() is a static wrapper around this function.
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
		      void *library);

// These functions are newer than the oldest glibc that we build with.
int close_range(unsigned first, unsigned last, int flags);
void closefrom(int first);
int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags);

// clang-format off
#define REAL_FUNCTIONS(X) \
	X(__register_atfork) X(_exit) X(close) X(close_range) X(closefrom) X(daemon) X(dlclose) \
	X(dup2) X(dup3) X(epoll_pwait) X(execve) X(execveat) X(execvpe) X(fexecve) X(kill) \
	X(posix_spawn) X(posix_spawnp) X(ppoll) X(pselect) X(pthread_create) X(pthread_sigmask) \
	X(sigaction) X(sigaltstack) X(sigsuspend) X(sigtimedwait) X(syscall) X(thrd_create)
// clang-format on

#define REAL_INDEX(name) REAL_##name,
enum real_function {
	REAL_FUNCTIONS(REAL_INDEX) REAL_COUNT
};

/** Returns glibc's @function, or NULL if it has none. Nothing can then call the wrapper either. */
void *real_address(enum real_function function);

#define REAL(name) ((__typeof__(name) *)real_address(REAL_##name))

/** For a name that we export, its next definition in any library that is loaded now; or NULL. */
void *real_find(const char *name);

/**
 * The same, but the one that the code at @caller would have got without us. Where several libraries
 * define @name, as MPI and a serial stand-in for it do, this takes the loader's lock.
 */
void *real_find_for(const char *name, const void *caller);
