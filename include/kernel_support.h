// What the collector asks of the kernel, shared with `doctor` so that both ask the same.
#pragma once

#include "job.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/**
 * An event that notes the instruction address once per @period_ns of a thread's CPU time. It must
 * not set exclude_idle, which AArch64 refuses, nor be used with PERF_EVENT_IOC_REFRESH, which hangs
 * Linux 6.16 and 6.17.
 */
static inline struct perf_event_attr task_clock_event(uint64_t period_ns, bool with_kernel)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER5,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = period_ns,
		.sample_type = PERF_SAMPLE_IP,
		.exclude_kernel = !with_kernel,
		.exclude_hv = 1,
	};
}

/** Whether the kernel whose uname() gives @release is version @major.@minor or later. */
static inline bool kernel_is_at_least(const char *release, unsigned major, unsigned minor)
{
	unsigned version[2] = {0, 0};
	for (int i = 0; i < 2; i++) {
		for (; *release >= '0' && *release <= '9'; release++)
			version[i] = version[i] * 10 + (unsigned)(*release - '0');
		release += *release == '.';
	}
	return version[0] > major || (version[0] == major && version[1] >= minor);
}

/**
 * Whether @release, as in "4.18.0-513.el8.x86_64", is of RHEL @major or its rebuilds with at least
 * @build. Those kernels keep their version for years while they gain features.
 */
static inline bool kernel_is_rhel(const char *release, char major, unsigned build)
{
	const char *mark = strstr(release, (char[]){'.', 'e', 'l', major, '\0'});
	const char *digit = mark ? strstr(release, ".0-") : NULL;
	unsigned own = 0;
	for (digit = digit ? digit + 3 : ""; *digit >= '0' && *digit <= '9'; digit++)
		own = own * 10 + (unsigned)(*digit - '0');
	// Other builders' kernels for these systems have versions of their own.
	return mark && own >= build &&
	       strncmp(release, major == '8' ? "4.18.0-" : "5.14.0-", 7) == 0;
}

/** Whether the kernel's configuration, if it is installed, has CPU timers that fire harmlessly. */
static inline bool kernel_config_has_task_work(const char *release, file_reader *read_file)
{
	static char config[16384]; // The option is among the first few hundred.
	const char *const places[][2] = {{"/boot/config-", ""}, {"/lib/modules/", "/config"}};
	for (size_t i = 0; i < sizeof places / sizeof *places && strlen(release) < 100; i++) {
		char path[128], *end = path;
		const char *parts[] = {places[i][0], release, places[i][1]};
		for (size_t part = 0; part < 3; part++)
			for (const char *c = parts[part]; *c; c++)
				*end++ = *c;
		*end = '\0';
		if (read_file(path, config, sizeof config))
			return strstr(config, "\nCONFIG_POSIX_CPU_TIMERS_TASK_WORK=y");
	}
	return false;
}

/**
 * Whether the kernel with @release fires CPU timers only on return to user mode. Elsewhere their
 * signals can cut system calls short.
 */
static inline bool cpu_timers_are_harmless(const char *release, file_reader *read_file)
{
#ifdef __aarch64__
	const unsigned first_minor = 16;
#else
	const unsigned first_minor = 10;
#endif
	return kernel_is_at_least(release, 5, first_minor) || kernel_is_rhel(release, '9', 0) ||
	       kernel_config_has_task_work(release, read_file);
}

/**
 * Whether the kernel can sample AMD's events that take a pair of counters. Linux 5.6 could count
 * them, and 5.10 mended their periods. Build 372 is that of RHEL 8.6.
 */
static inline bool kernel_samples_paired_counters(const char *release)
{
	return kernel_is_at_least(release, 5, 10) || kernel_is_rhel(release, '8', 372);
}
