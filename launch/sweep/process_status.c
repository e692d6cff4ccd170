#include "sweep/process_status.h"

#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// These are fields of /proc/PID/stat, as proc(5) numbers them.
enum {
	FIELD_PARENT = 4,
	FIELD_USER_TICKS = 14,
	FIELD_SYSTEM_TICKS = 15,
	FIELD_THREADS = 20,
	FIELD_RESIDENT_PAGES = 24,
	FIELD_BLOCKED = 32,
	FIELD_CAUGHT = 34,
};

void process_read(pid_t pid, const char *name, char *text, size_t size)
{
	AUTO_FREE char *path = xformat("/proc/%d/%s", pid, name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
	text[length > 0 ? length : 0] = '\0';
}

bool process_status_read(pid_t pid, struct process_status *status)
{
	char text[1024];
	process_read(pid, "stat", text, sizeof text);
	char *name = strchr(text, '('), *name_end = strrchr(text, ')');
	if (!name || !name_end || strlen(name_end) < 4)
		return false;
	uint64_t fields[FIELD_CAUGHT + 1] = {0};
	char *at = name_end + 3;
	for (int field = FIELD_PARENT; field <= FIELD_CAUGHT; field++)
		fields[field] = strtoull(at, &at, 10);
	*status = (struct process_status){
		.state = name_end[2],
		.parent = (pid_t)fields[FIELD_PARENT],
		.threads = (uint32_t)fields[FIELD_THREADS],
		.cpu_s = (double)(fields[FIELD_USER_TICKS] + fields[FIELD_SYSTEM_TICKS]) /
			 (double)sysconf(_SC_CLK_TCK),
		.resident_bytes = fields[FIELD_RESIDENT_PAGES] * (uint64_t)getpagesize(),
		.handles_continue =
			(fields[FIELD_BLOCKED] | fields[FIELD_CAUGHT]) >> (SIGCONT - 1) & 1,
	};
	snprintf(status->name, sizeof status->name, "%.*s", (int)(name_end - name - 1), name + 1);
	return true;
}

void process_list_numbers(const char *folder, index_list *numbers)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (count_digits(entry->d_name))
			ARRAY_PUSH(numbers, (uint32_t)strtoul(entry->d_name, NULL, 10));
	closedir(listing);
}

bool process_is_running(pid_t pid, const struct process_status *status)
{
	if (status->state == 'R' || status->threads < 2)
		return status->state == 'R';
	AUTO_FREE char *folder = xformat("/proc/%d/task", pid);
	AUTO_ARRAY index_list threads = {0};
	process_list_numbers(folder, &threads);
	ARRAY_EACH(thread, &threads) {
		// The thread's own folder is read, since /proc/TID/stat would sum over all threads.
		AUTO_FREE char *name = xformat("task/%u/stat", *thread);
		char text[128];
		process_read(pid, name, text, sizeof text);
		const char *name_end = strrchr(text, ')');
		if (name_end && starts_with(name_end, ") R"))
			return true;
	}
	return false;
}
