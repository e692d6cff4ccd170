#include "counting.h"

#include "rank_list.h"
#include "sigsafe/counters.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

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

/** Only a core's PMU has `cpus`. The main one is that of Intel's large cores, else the caller's. */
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
			if (strncmp(name, "uncore", 6) != 0) // a server has hundreds
				note_pmu(name);
		}
	}
	SYS(close, folder);
	if (counter_plan.pmu_count == 1)
		counter_plan.pmu_count = 0;
}

void counting_plan(void)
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
