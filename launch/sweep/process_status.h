// What /proc tells of another process or thread.
#pragma once

#include "base/memory.h"

#include <sys/types.h>

struct process_status {
	char name[16];
	char state; // R, S, D, T and so on; of a process, that of its main thread
	pid_t parent;
	uint32_t threads;
	double cpu_s;
	uint64_t resident_bytes;
	bool handles_continue; // It catches or blocks SIGCONT.
};

/** False if @pid, which may be a thread, is gone. */
bool process_status_read(pid_t pid, struct process_status *status);

/** Add the numbers among the names in a folder of /proc, such as processes or descriptors. */
void process_list_numbers(const char *folder, index_list *numbers);

/** Read the start of /proc/@pid/@name as a string, which is empty on failure. */
void process_read(pid_t pid, const char *name, char *text, size_t size);

/** Whether any thread of @pid, which has @status, is running or waits for a CPU. */
bool process_is_running(pid_t pid, const struct process_status *status);
