#include "sigsafe/foreign_threads.h"

#include "sigsafe/engine.h"
#include "sigsafe/samplers.h"
#include "sigsafe/text.h"

#include <dirent.h>
#include <sys/stat.h>

#define TASK_FOLDER "/proc/self/task"
#define MAX_FOREIGN_THREADS 256
#define VISIT_INTERVAL_NS (5 * NS_PER_MS)
#define SEARCH_INTERVAL_NS (25 * NS_PER_MS)

// After a search that finds nothing new, none is made for this many times its duration.
#define FRUITLESS_BACKOFF 2000

// A thread of ours has no sampler just as it starts and ends. One that uses this much CPU time
// between two searches is a foreign thread.
#define LEAST_WORK_NS NS_PER_MS

static atomic_bool lock;
static _Atomic uint64_t next_visit_ns;
static uint64_t next_search_ns;

static atomic_uint count;
static struct foreign_thread {
	pid_t tid;
	uint64_t cpu_ns;         // when it was last seen
	struct sampler *sampler; // NULL while it is only a suspect
} foreign_threads[MAX_FOREIGN_THREADS];

// These threads of ours have written their last chunk, and may still run destructors.
static _Atomic pid_t ended[MAX_FOREIGN_THREADS];
static atomic_uint ended_count;

static bool is_known(pid_t tid)
{
	for (unsigned i = 0; i < MAX_FOREIGN_THREADS; i++)
		if (ended[i] == tid)
			return true;
	return samplers_have_thread(tid);
}

static bool has_unknown_threads(void)
{
	struct stat folder = {0};
	SYS(newfstatat, AT_FDCWD, TASK_FOLDER, &folder, 0);
	const unsigned own_links = 2;
	return folder.st_nlink > own_links + samplers_count_running();
}

/** Begin to sample the foreign thread @tid. Returns false on failure. */
static bool start_sampler(struct sampler *sampler, pid_t tid)
{
	sampler_open_account(sampler, tid, false);
	if (!engine_start_foreign_thread(sampler))
		return false;
	counters_start(&sampler->counters, false);
	sampler_start_clocks(sampler, 0);
	return true;
}

/** Returns whether @tid is a new suspect, or now has a sampler. */
static bool consider(pid_t tid)
{
	struct foreign_thread *known = foreign_threads;
	while (known < foreign_threads + count && known->tid != tid)
		known++;
	if (known == foreign_threads + MAX_FOREIGN_THREADS || is_known(tid))
		return false;
	uint64_t cpu_ns = sys_thread_cpu_ns(tid);
	if (known == foreign_threads + count) {
		foreign_threads[count++] = (struct foreign_thread){tid, cpu_ns, NULL};
		return true;
	}
	if (cpu_ns < known->cpu_ns + LEAST_WORK_NS || !(known->sampler = samplers_take()))
		return false;
	if (start_sampler(known->sampler, tid))
		return true;
	samplers_return(known->sampler);
	known->sampler = NULL;
	return false;
}

/** Read the threads' ids into @tids, as many as fit. */
static size_t list_threads(pid_t *tids, size_t room)
{
	if (!io_lock_acquire(IMPATIENT))
		return 0;
	long folder = SYS(openat, AT_FDCWD, TASK_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	static _Alignas(struct dirent64) char entries[4096];
	size_t listed = 0;
	for (long size; (size = SYS(getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
			const char *name = entries + at + offsetof(struct dirent64, d_name);
			pid_t tid = (pid_t)text_read_decimal(&name);
			if (tid && listed < room && !is_known(tid))
				tids[listed++] = tid;
		}
	}
	if (folder >= 0)
		SYS(close, folder);
	io_lock_release();
	return listed;
}

static void search(uint64_t now_ns)
{
	next_search_ns = now_ns + SEARCH_INTERVAL_NS;
	if (!has_unknown_threads())
		return;
	uint64_t cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	static pid_t tids[MAX_FOREIGN_THREADS];
	bool found = false;
	for (size_t i = 0, listed = list_threads(tids, MAX_FOREIGN_THREADS); i < listed; i++)
		found |= consider(tids[i]);
	uint64_t took_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	// Programs that start threads all the time always have a new suspect.
	next_search_ns = now_ns + took_ns * (found ? FRUITLESS_BACKOFF / 10 : FRUITLESS_BACKOFF);
}

/** Empty the ring of @foreign_thread. Returns false once it has ended. */
static bool attend_to(struct foreign_thread *foreign_thread, uint64_t now_ns)
{
	struct sampler *sampler = foreign_thread->sampler;
	uint64_t cpu_ns = sys_thread_cpu_ns(foreign_thread->tid);
	bool alive = cpu_ns != 0;
	if (sampler && !alive) {
		sampler_stop(sampler);
		samplers_return(sampler);
	} else if (sampler && sys_lock(&sampler->lock, 0)) {
		sampler_advance(sampler, now_ns, cpu_ns);
		sampler_drain(sampler, IMPATIENT);
		sampler_flush_if_due(sampler, now_ns);
		sys_unlock(&sampler->lock);
	}
	return alive && (sampler || !is_known(foreign_thread->tid));
}

void foreign_threads_visit(void)
{
	uint64_t now_ns = sys_now_ns();
	if (now_ns < next_visit_ns || process.stopped || process.settings.engine == ENGINE_TIMER ||
	    !sys_lock(&lock, 0))
		return;
	bool searches = now_ns >= next_search_ns, any_sampled = false;
	for (unsigned i = count; i--;) {
		if ((foreign_threads[i].sampler || searches) &&
		    !attend_to(&foreign_threads[i], now_ns))
			foreign_threads[i] = foreign_threads[--count];
	}
	if (searches)
		search(now_ns);
	for (unsigned i = 0; i < count; i++)
		any_sampled |= foreign_threads[i].sampler != NULL;
	process.has_foreign_threads = count > 0;
	next_visit_ns = any_sampled ? now_ns + VISIT_INTERVAL_NS : next_search_ns;
	sys_unlock(&lock);
}

uint64_t foreign_threads_hand_over(pid_t tid)
{
	if (!count || !sys_lock(&lock, 10 * NS_PER_S))
		return 0;
	uint64_t counted_ns = 0;
	for (unsigned i = count; i--;) {
		struct sampler *sampler = foreign_threads[i].sampler;
		if (foreign_threads[i].tid != tid)
			continue;
		if (sampler) {
			sampler_stop(sampler);
			counted_ns = sampler->state.cpu_ns + sampler->skipped_cpu_ns;
			samplers_return(sampler);
		}
		foreign_threads[i] = foreign_threads[--count];
	}
	sys_unlock(&lock);
	return counted_ns;
}

void foreign_threads_note_ended(pid_t tid)
{
	ended[ended_count++ % MAX_FOREIGN_THREADS] = tid;
}

void foreign_threads_reset_after_fork(void)
{
	lock = process.has_foreign_threads = false;
	count = 0;
}
