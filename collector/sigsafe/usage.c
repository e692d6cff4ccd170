#include "sigsafe/usage.h"

#include "sigsafe/sys.h"
#include "sigsafe/text.h"

#include <string.h>
#include <sys/resource.h>

enum {
	PAGE_FAULTS,
	SYSTEM_NS,
	TOTALS,
};

// The window's lock guards the writing of these, though flushes read them at any moment.
static atomic_bool is_paused;
static _Atomic uint64_t at_pause[TOTALS];
static _Atomic uint64_t skipped[TOTALS]; // before the start, and in pauses that are over

// The I/O lock guards the last reading of the peak, and the process's page faults by then.
static uint64_t peak_bytes;
static uint64_t faults_at_peak;

static void read_totals(uint64_t totals[TOTALS])
{
	struct rusage usage = {0};
	SYS(getrusage, RUSAGE_SELF, &usage);
	totals[PAGE_FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
	totals[SYSTEM_NS] = (uint64_t)usage.ru_stime.tv_sec * NS_PER_S +
			    (uint64_t)usage.ru_stime.tv_usec * 1000;
}

void usage_start(bool is_open)
{
	for (int i = 0; i < TOTALS; i++)
		at_pause[i] = skipped[i] = 0;
	peak_bytes = 0;
	is_paused = true;
	if (is_open)
		usage_resume();
}

void usage_pause(void)
{
	uint64_t totals[TOTALS];
	read_totals(totals);
	for (int i = 0; i < TOTALS; i++)
		at_pause[i] = totals[i];
	is_paused = true;
}

void usage_resume(void)
{
	uint64_t totals[TOTALS];
	read_totals(totals);
	for (int i = 0; i < TOTALS; i++)
		skipped[i] += totals[i] - at_pause[i];
	is_paused = false;
}

/** getrusage() will not do: its peak includes that of the launcher, from before exec(). */
static uint64_t read_peak_bytes(void)
{
	static const char key[] = "\nVmHWM:";
	static char status[8192];
	// The process's own file has no sizes once its main thread has ended.
	if (!sys_read_file("/proc/thread-self/status", status, sizeof status - sizeof key))
		return 0;
	for (const char *at = status; *at; at++) {
		if (*at != '\n' || memcmp(at, key, sizeof key - 1) != 0)
			continue;
		at += sizeof key - 1;
		while (*at == ' ' || *at == '\t')
			at++;
		return 1024 * text_read_decimal(&at);
	}
	return 0;
}

struct raw_usage usage_read(void)
{
	uint64_t totals[TOTALS];
	read_totals(totals);
	// Reading the peak takes longer than all the rest of a write, and only faults raise it.
	if (!peak_bytes || totals[PAGE_FAULTS] != faults_at_peak) {
		peak_bytes = read_peak_bytes();
		faults_at_peak = totals[PAGE_FAULTS];
	}
	for (int i = 0; i < TOTALS; i++) {
		uint64_t total = is_paused ? at_pause[i] : totals[i], before = skipped[i];
		totals[i] = total > before ? total - before : 0;
	}
	return (struct raw_usage){.page_faults = totals[PAGE_FAULTS],
				  .system_ns = totals[SYSTEM_NS],
				  .peak_bytes = peak_bytes,
				  .page_size = sys_page_size};
}
