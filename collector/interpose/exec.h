// The wrappers of execve() and its kin, for every library that we preload. exec.c turns each form
// of call into one description, and gives it to the library's own exec_intercept().
#pragma once

#include "interpose/real.h"

struct exec_call {
	enum real_function function;
	int fd; // of the program or its folder; -1 if the function takes none
	const char *path;
	char *const *argv;
	int flags;
	// These are for posix_spawn().
	pid_t *child;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

/**
 * Each library defines this, to do its last work and then call exec_real(). It may run in the child
 * of a vfork(), or in a signal handler.
 */
int exec_intercept(const struct exec_call *call, char *const envp[]);

/** Make @call with glibc's own function. */
int exec_real(const struct exec_call *call, char *const envp[]);
