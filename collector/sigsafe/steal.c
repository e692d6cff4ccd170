#include "sigsafe/steal.h"

#include "sigsafe/sys.h"
#include "sigsafe/text.h"

// The file counts in units of USER_HZ, which is 100 on both processors.
#define UNIT_NS (10 * NS_PER_MS)

// The kernel takes long to write the file on a large machine, so threads share a reading.
#define READING_LIFE_NS (50 * NS_PER_MS)

static struct machine_times {
	uint64_t busy_ns;
	uint64_t stolen_ns;
} first, latest;
static uint64_t read_at_ns;

static struct machine_times read_times(void)
{
	enum {
		IDLE = 3,
		IO_WAIT,
		STEAL = 7
	};
	struct machine_times times = {0};
	char line[192];
	if (!sys_read_file("/proc/stat", line, sizeof line))
		return times;
	const char *at = line;
	for (int column = 0; column <= STEAL; column++) {
		while (*at && (*at < '0' || *at > '9'))
			at++;
		uint64_t time_ns = text_read_decimal(&at) * UNIT_NS;
		if (column == STEAL)
			times.stolen_ns = time_ns;
		else if (column != IDLE && column != IO_WAIT)
			times.busy_ns += time_ns;
	}
	return times;
}

void steal_start(void)
{
	first = latest = read_times();
	read_at_ns = sys_now_ns();
}

uint64_t steal_estimate_ns(pid_t tid, uint64_t cpu_ns, uint64_t now_ns, uint64_t stale_ns)
{
	// A machine that has lost nothing since it booted is a real one, or has its CPUs to itself.
	if (!first.stolen_ns)
		return 0;
	if (now_ns > read_at_ns + READING_LIFE_NS + stale_ns) {
		latest = read_times();
		read_at_ns = now_ns;
	}
	if (latest.stolen_ns <= first.stolen_ns || latest.busy_ns <= first.busy_ns)
		return 0;
	uint64_t busy_ns = latest.busy_ns - first.busy_ns;
	uint64_t lost_ns = latest.stolen_ns - first.stolen_ns;
	if (cpu_ns < busy_ns)
		lost_ns = cpu_ns / (busy_ns / UNIT_NS) * (lost_ns / UNIT_NS);

	// Without CONFIG_PARAVIRT_TIME_ACCOUNTING the thread's exact clock runs on through that
	// time, which is then counted already. Its ticks never hold it.
	uint64_t exact_ns = sys_thread_cpu_ns(tid), ticked_ns = sys_thread_ticked_ns(tid);
	uint64_t counted_ns = exact_ns > ticked_ns ? exact_ns - ticked_ns : 0;
	return lost_ns > counted_ns ? lost_ns - counted_ns : 0;
}
