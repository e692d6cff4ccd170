// MPICH's launcher, Hydra, names its launch in no variable. But every rank descends from a proxy,
// and the proxies of one launch are all given the same address to report to.
//
// Nothing here allocates.
#pragma once

#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The collector makes its system calls without libc. CMake defines this name while building it.
#ifdef collector_EXPORTS
#include "sigsafe/sys.h"
#define HYDRA_SYS SYS
#else
#define HYDRA_SYS(name, ...) syscall(SYS_##name, __VA_ARGS__)
#endif

#define HYDRA_MAX_ANCESTORS 32
#define HYDRA_MAX_PID_DIGITS 10

/** Read the start of /proc/@pid/@file into @text, terminated. Returns its length. */
static inline size_t hydra_read(const char *pid, const char *file, char *text, size_t size)
{
	const char *parts[] = {"/proc/", pid, "/", file};
	char path[64];
	size_t at = 0;
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
		for (const char *c = parts[i]; *c; c++)
			path[at++] = *c;
	path[at] = '\0';

	long length = 0;
	long fd = HYDRA_SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = HYDRA_SYS(read, fd, text, size - 1);
		HYDRA_SYS(close, fd);
	}
	text[length > 0 ? length : 0] = '\0';
	return length > 0 ? (size_t)length : 0;
}

/** The HOST:PORT of the nearest proxy above this process, in static storage; or NULL. */
static inline const char *hydra_address(void)
{
	static char text[8192];
	char pid[HYDRA_MAX_PID_DIGITS + 1] = "self";
	for (int level = 0; level < HYDRA_MAX_ANCESTORS; level++) {
		// PID (NAME) STATE PARENT ..., with the name cut to 15 bytes.
		hydra_read(pid, "stat", text, 128);
		const char *name_end = strrchr(text, ')');
		if (!name_end || strlen(name_end) < sizeof ") S ")
			return NULL;
		if (strstr(text, " (hydra_pmi_proxy) "))
			break;
		const char *parent = name_end + strlen(") S ");
		size_t digits = 0;
		for (; digits < HYDRA_MAX_PID_DIGITS && parent[digits] > ' '; digits++)
			pid[digits] = parent[digits];
		pid[digits] = '\0';
	}
	const char *end = text + hydra_read(pid, "cmdline", text, sizeof text);
	for (const char *word = text; word + sizeof "--control-port" < end;
	     word += strlen(word) + 1)
		if (strncmp(word, "--control-port", sizeof "--control-port") == 0)
			return word + sizeof "--control-port";
	return NULL;
}
