#include "describe.h"

#include "counting.h"
#include "job.h"
#include "kernel_support.h"
#include "place.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_COMMAND 4096

// Leaves room for the facts that each forked child adds.
#define OPTIONAL_FACTS_SIZE (CHUNK_MAX_FACTS - 512)

static void describe_host(void)
{
	struct utsname names = {0};
	SYS(uname, &names);
	struct text host = text_begin(process.host, sizeof process.host);
	text_add(&host, names.nodename);
	process.timers_harmless = cpu_timers_are_harmless(names.release);
	facts_add(&process.facts, "host", names.nodename);
	facts_add(&process.facts, "kernel", names.release);
	facts_add(&process.facts, "machine", names.machine);

	char text[ARCH_CPU_MODEL_SIZE];
	arch_cpu_model(text);
	facts_add(&process.facts, "cpu", text);
	if (sys_read_file(PLACE_BOOT_FILE, text, sizeof text))
		facts_add(&process.facts, "boot", text);
	struct stat mounts = {0};
	SYS(newfstatat, AT_FDCWD, PLACE_MOUNTS_FILE, &mounts, 0);
	process.away = place_digest(text, mounts.st_ino, names.nodename) != process.settings.home;
	if (sys_read_file("/proc/sys/kernel/perf_event_paranoid", text, sizeof text))
		facts_add(&process.facts, "paranoid", text);
	if (sys_read_file("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list", text,
			  sizeof text))
		facts_add(&process.facts, "siblings", text);
}

static void describe_rank(void)
{
	struct rank rank = rank_find(environ);
	if (!rank.rank || rank_digest(&rank) == process.settings.outer_rank)
		return;
	struct text text = text_begin(process.rank, sizeof process.rank);
	text_add(&text, rank.rank);
	facts_add(&process.facts, "rank", process.rank);
	facts_add(&process.facts, "size", rank.size);

	char launch[256];
	text = text_begin(launch, sizeof launch);
	text_add(&text, rank.launch ? rank.launch : "");
	text_add(&text, rank.step ? "." : "");
	text_add(&text, rank.step ? rank.step : "");
	facts_add(&process.facts, "launch", launch);
}

static void describe_command(void)
{
	static char words[MAX_COMMAND];
	long fd = SYS(openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	long length = SYS(read, fd, words, sizeof words - 1);
	SYS(close, fd);
	for (long i = 0; i + 1 < length; i++)
		if (!words[i])
			words[i] = ' ';
	facts_add(&process.facts, "command", words);
}

void describe_process(const char *program)
{
	facts_add_number(&process.facts, "recording", process.settings.recording);
	facts_add_number(&process.facts, "instance", process.settings.instance);
	facts_add_number(&process.facts, "rate_hz", process.settings.rate_hz);
	facts_add_number(&process.facts, "path_rate_hz", process.settings.path_rate_hz);
	facts_add(&process.facts, "program", program);
	facts_add(&process.facts, "ranks", process.settings.ranks);
	facts_add_number(&process.facts, "delay_ms", process.settings.delay_ms);
	facts_add_number(&process.facts, "duration_ms", process.settings.duration_ms);
	describe_host();
	describe_rank();
	describe_command();
	counting_plan();
	for (char **entry = environ; *entry; entry++)
		if (strncmp(*entry, "OMP_", 4) == 0 &&
		    process.facts.size + strlen(*entry) < OPTIONAL_FACTS_SIZE)
			facts_add(&process.facts, "setting", *entry);
}
