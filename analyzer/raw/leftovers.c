#include "raw/leftovers.h"

#include "base/files.h"
#include "base/map.h"
#include "base/text.h"
#include "job.h"
#include "place.h"

#include <limits.h>
#include <unistd.h>

#define MAX_LEFTOVERS 16
#define MAX_FILE_SIZE (16 << 20)

// A launcher may end a moment before the last of the processes that it has killed.
#define GRACE_STEPS 10
#define GRACE_STEP_US 10000

// On a busy machine, a process may be this many steps within exec(), where it has no environment.
#define EXEC_STEPS 100

// A host that starts processes without pause is listed no more often than this.
#define MAX_LISTINGS 20

static bool read_program(const char *pid, char program[PATH_MAX])
{
	AUTO_FREE char *link = xformat("/proc/%s/exe", pid);
	ssize_t length = readlink(link, program, PATH_MAX - 1);
	program[length > 0 ? length : 0] = '\0';
	return length > 0;
}

static size_t read_file_of(const char *pid, const char *name, struct buffer *content)
{
	AUTO_FREE char *path = xformat("/proc/%s/%s", pid, name);
	error_free(file_read(path, MAX_FILE_SIZE, content));
	return content->length;
}

/** Transport programs linger after a launch, and start nothing by themselves. */
static bool is_transport(const char *program)
{
	const char *name = name_without_ompi_prefix(base_name(program));
	return is_one_of(name, strlen(name),
			 "ssh rsh orted prted hydra_pmi_proxy hydra_bstrap_proxy slurmstepd palsd");
}

/** Whether the process @pid runs, and has the @mark. If so, *@program is its executable. */
static bool is_marked(const char *pid, const char *mark, char program[PATH_MAX])
{
	// Reading the link fails at once for kernel threads, zombies and other users' processes.
	bool had_words = false;
	for (int step = 0; step < EXEC_STEPS && read_program(pid, program); step++) {
		AUTO_BUFFER struct buffer entries = {0};
		if (read_file_of(pid, "environ", &entries))
			return !is_transport(program) &&
			       memmem(entries.bytes, entries.length, mark, strlen(mark));
		if (had_words)
			break; // The process's environment really is empty.
		AUTO_BUFFER struct buffer words = {0};
		had_words = read_file_of(pid, "cmdline", &words);
		usleep(had_words ? GRACE_STEP_US / 10 : GRACE_STEP_US);
	}
	return false;
}

static void list_with_grace(const char *mark, int steps_left, leftover_list *leftovers)
{
	// A process may start another and end while we look, so look until there is no new one.
	AUTO_MAP struct map seen = {0};
	*map_at(&seen, (uint64_t)getpid()) = true;
	size_t seen_before = 0;
	for (int listing = 0; listing < MAX_LISTINGS && seen.count > seen_before; listing++) {
		seen_before = seen.count;
		AUTO(string_list_fini) string_list pids = {0};
		error_free(folder_list("/proc", &pids));
		ARRAY_EACH(pid, &pids) {
			long number = strtol(*pid, NULL, 10);
			if (number <= 0 || map_get(&seen, (uint64_t)number) != NONE)
				continue;
			*map_at(&seen, (uint64_t)number) = true;
			char program[PATH_MAX];
			bool runs;
			while ((runs = is_marked(*pid, mark, program)) && steps_left-- > 0)
				usleep(GRACE_STEP_US);
			if (runs && leftovers->count < MAX_LEFTOVERS)
				ARRAY_PUSH(leftovers,
					   (struct leftover){
						   .pid = number,
						   .name = valid_utf8(base_name(program)),
						   .is_tool = path_is_system(program) ||
							      program_has_launch_tool_name(program),
					   });
		}
	}
}

void leftovers_list(const char *mark, leftover_list *leftovers)
{
	list_with_grace(mark, GRACE_STEPS, leftovers);
}

char *leftovers_scope(void)
{
	AUTO_BUFFER struct buffer boot = {0};
	error_free(file_read(PLACE_BOOT_FILE, MAX_FILE_SIZE, &boot));
	struct stat pids = {0};
	stat("/proc/self/ns/pid", &pids);
	return xformat("%.*s %llu %u", (int)strcspn(buffer_text(&boot), "\n"), buffer_text(&boot),
		       (unsigned long long)pids.st_ino, (unsigned)geteuid());
}

bool leftovers_are_gone(const struct manifest *manifest)
{
	if (!manifest->leftovers.count || !manifest->leftover_mark)
		return false;
	AUTO_FREE char *scope = leftovers_scope();
	if (compare_optional(scope, manifest->leftover_scope) != 0)
		return false;
	AUTO(manifest_fini) struct manifest now = {0};
	list_with_grace(manifest->leftover_mark, 0, &now.leftovers);
	return !now.leftovers.count;
}
