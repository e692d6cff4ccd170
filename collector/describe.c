// What a process finds out as it starts: its host, its rank, its command, and the events that its
// processor can count. Nothing here allocates.

#include "collector.h"
#include "kernel_support.h"
#include "place.h"
#include "rank_list.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_COMMAND 4096

// This limit leaves room for the facts that each forked child adds.
#define OPTIONAL_FACTS_SIZE (CHUNK_MAX_FACTS - 512)

static void describe_host(void)
{
	struct utsname names = {0};
	SYS(uname, &names);
	struct text host = text_begin(process.host, sizeof process.host);
	text_add(&host, names.nodename);
	process.timers_harmless = cpu_timers_are_harmless(names.release, sys_read_file);
	struct timespec tick = {0};
	SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
	process.kernel_tick_ns = (uint64_t)tick.tv_nsec;
	facts_add_number(&process.facts, "tick_ns", process.kernel_tick_ns);
	facts_add(&process.facts, "host", names.nodename);
	facts_add(&process.facts, "kernel", names.release);
	facts_add(&process.facts, "machine", names.machine);

	char text[ARCH_CPU_MODEL_SIZE];
	arch_cpu_model(text);
	facts_add(&process.facts, "cpu", text);
	facts_add(&process.facts, "vectors", arch_vectors());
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

static void describe_rank(struct rank rank)
{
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

#define PMU_FOLDER "/sys/bus/event_source/devices/"

static bool read_pmu_file(const char *pmu, const char *name, char *content, size_t size)
{
	char path[sizeof PMU_FOLDER + NAME_MAX + 16];
	struct text text = text_begin(path, sizeof path);
	text_add(&text, PMU_FOLDER);
	text_add(&text, pmu);
	text_add(&text, name);
	return sys_read_file(path, content, size) && *content;
}

/**
 * Add @pmu to the plan if it belongs to a kind of core, which its file `cpus` shows. The main PMU,
 * which comes first, is that of Intel's large cores, or elsewhere that of the calling thread's
 * core.
 */
static void note_pmu(const char *pmu)
{
	struct counter_plan *plan = &counter_plan;
	char cpus[1024], type[16];
	if (plan->pmu_count == COUNTERS_MAX_PMUS ||
	    !read_pmu_file(pmu, "/cpus", cpus, sizeof cpus) ||
	    !read_pmu_file(pmu, "/type", type, sizeof type))
		return;
	const char *digits = type;
	uint32_t number = (uint32_t)text_read_decimal(&digits);
	plan->pmu_types[plan->pmu_count++] = number;

	unsigned own = 0;
	SYS(getcpu, &own, NULL, NULL);
	if (strncmp(pmu, "cpu_", 4) == 0 ? strcmp(pmu, "cpu_core") != 0
					 : !rank_list_holds(cpus, own))
		return;
	plan->pmu_types[plan->pmu_count - 1] = plan->pmu_types[0];
	plan->pmu_types[0] = number;
	for (unsigned cpu = 0; cpu < RAW_MAX_CPUS; cpu++)
		plan->main_cpus[cpu / 8] |= (uint8_t)(rank_list_holds(cpus, cpu) << cpu % 8);
}

static void find_pmus(void)
{
	long folder = SYS(openat, AT_FDCWD, PMU_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return;
	static _Alignas(struct dirent64) char entries[4096];
	for (long size; (size = SYS(getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
			const char *name = entries + at + offsetof(struct dirent64, d_name);
			if (strncmp(name, "uncore", 6) != 0) // A server has hundreds of these.
				note_pmu(name);
		}
	}
	SYS(close, folder);
	if (counter_plan.pmu_count == 1)
		counter_plan.pmu_count = 0;
}

/** Work out what the settings' events are on this host, and note them among the facts. */
static void plan_counters(void)
{
	if (!process.settings.flops && !process.settings.events[0])
		return;
	struct utsname names = {0};
	SYS(uname, &names);
	long sve = SYS(prctl, PR_SVE_GET_VL, 0, 0, 0, 0);
	struct event_host host = {cpu_signature(), sve > 0 ? sve & PR_SVE_VL_LEN_MASK : 0,
				  names.release};
	struct events *events = &counter_plan.events;
	events_plan(&process.settings, &host, events);
	find_pmus();

	facts_add(&process.facts, "no_recipe", events->no_recipe);
	for (struct event *event = events->items; event < events->items + events->count; event++) {
		if (counter_plan.pmu_count && event->type == PERF_TYPE_RAW)
			event->flags |= RAW_EVENT_MAIN_CORES;
		char line[EVENT_MAX_NAME + 64];
		struct text text = text_begin(line, sizeof line);
		text_add_number(&text, event->weight, 10, 0);
		text_add(&text, " ");
		text_add_number(&text, event->flags, 10, 0);
		text_add(&text, " ");
		text_add(&text, event->name);
		facts_add(&process.facts, "event", line);
	}
}

void describe_process(const char *program, struct rank rank)
{
	facts_add_number(&process.facts, "recording", process.settings.recording);
	facts_add_number(&process.facts, "instance", process.settings.instance);
	facts_add_number(&process.facts, "rate_hz", process.settings.rate_hz);
	facts_add_number(&process.facts, "path_rate_hz", process.settings.path_rate_hz);
	if (process.settings.waits)
		facts_add_number(&process.facts, "waits", true);
	if (process.settings.messages)
		facts_add_number(&process.facts, "messages", true);
	facts_add(&process.facts, "program", program);
	facts_add(&process.facts, "ranks", process.settings.ranks);
	facts_add_number(&process.facts, "delay_ms", process.settings.delay_ms);
	facts_add_number(&process.facts, "duration_ms", process.settings.duration_ms);
	describe_host();
	describe_rank(rank);
	describe_command();
	plan_counters();
	for (char **entry = environ; *entry; entry++)
		if (strncmp(*entry, "OMP_", 4) == 0 &&
		    process.facts.size + strlen(*entry) < OPTIONAL_FACTS_SIZE)
			facts_add(&process.facts, "setting", *entry);
}
