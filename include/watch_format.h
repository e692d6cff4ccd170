// The log in which libcrossprof-watch.so tells a sweep which files a build uses.
//
// Each record is a kind, the file's stamp in hexadecimal, a space, an absolute path and a NUL.
// Every process of the build appends whole records, so their order is that of the events.
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#define WATCH_LIBRARY "libcrossprof-watch.so"

/** This environment variable holds the path of the log. */
#define WATCH_VARIABLE "CROSSPROF_WATCH"

enum watch_kind {
	WATCH_READ = 'r',
	WATCH_WRITTEN = 'w',
	WATCH_EXECUTED = 'x',
	WATCH_COPIED = 'c',  // It was read by a tool that copies many files, needed or not.
	WATCH_CHECKED = 's', // A tool such as make looked at it, to see whether to compile.
};

/** A number that differs once the file has been written or replaced. */
static inline uint64_t watch_stamp(const struct stat *status)
{
	uint64_t modified_ns =
		(uint64_t)status->st_mtim.tv_sec * 1000000000u + (uint64_t)status->st_mtim.tv_nsec;
	return modified_ns ^ (uint64_t)status->st_size * 0x9e3779b97f4a7c15u;
}
