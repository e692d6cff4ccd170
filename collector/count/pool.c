// The counters lie in memory that a process shares with its forks, so that their work is kept
// however they end. A thread takes a slot of counters as it starts, and the next one adds to what
// it leaves.

#include "count/counter.h"

#include "sigsafe/sys.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define MAX_SLOTS 4096
#define USUAL_POOL_SIZE (256ul << 20) // of address space; only what is used takes memory
#define PAGE 4096

// Threads that the wrapper never saw use counters that are not their own. They are ignored below
// this share of the CPU time, once each known thread is allowed some time to end in.
#define UNSEEN_SHARE 0.02
#define UNSEEN_LEAST_S 0.01
#define THREAD_END_S 0.0005

static struct pool {
	atomic_uint threads;
	atomic_uint forks;      // forked children that have not started another program
	atomic_uint exec_forks; // those that have
	atomic_uint used_slots;
	uint64_t cpu_ns;
	uint64_t wall_ns;
	atomic_bool shares_counters;
	atomic_bool first_has_left;
	atomic_bool is_taken[MAX_SLOTS];
	uint8_t statuses[COUNT_MAX_MODULES];
} * pool;

static uint8_t *maps, *slots;
static uint64_t *ignored_counters; // for the time in which a thread is paused
static size_t slot_size;
static uint32_t slot_count;
static pid_t first_pid, own_pid;
static uint64_t start_ns, start_cpu_ns;

/** This process's threads, by their slots. */
static struct thread {
	void *(*start)(void *);
	thrd_start_t start_c11;
	void *argument;
	clockid_t clock;
	atomic_bool is_running;
	atomic_bool is_collecting; // Somebody is reading or closing its ring.
	struct ring ring;
} threads[MAX_SLOTS];

static pthread_key_t ending_key;
static atomic_ullong ended_ns;
static atomic_uint ended_threads;

static struct thread *take_slot(void)
{
	pool->threads++;
	for (uint32_t slot = 0; slot < slot_count; slot++) {
		if (pool->is_taken[slot] || atomic_exchange(&pool->is_taken[slot], true))
			continue;
		for (unsigned used = pool->used_slots;
		     used <= slot &&
		     !atomic_compare_exchange_weak(&pool->used_slots, &used, slot + 1);)
			;
		return &threads[slot];
	}
	pool->shares_counters = true;
	return NULL;
}

static bool enter_slot(struct thread *thread)
{
	uint64_t *counters = (uint64_t *)(slots + (size_t)(thread - threads) * slot_size);
	counters[0] = (uintptr_t)maps;
	pthread_getcpuclockid(pthread_self(), &thread->clock);
	thread->is_running = true;
	pthread_setspecific(ending_key, thread);
	if (own_pid == first_pid)
		samples_start(&thread->ring);
	return count_arch_use_counters(counters);
}

static void collect_samples(struct thread *thread, bool is_last)
{
	if (atomic_exchange(&thread->is_collecting, true))
		return;
	samples_collect(&thread->ring);
	if (is_last)
		ring_close(&thread->ring);
	thread->is_collecting = false;
}

static void leave_slot(void *argument)
{
	struct thread *thread = argument;
	// The destructors of other keys may still do counted work, so the slot is left in a later
	// round.
	static THREAD_LOCAL int rounds;
	if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
	    pthread_setspecific(ending_key, thread) == 0)
		return;
	collect_samples(thread, true);
	thread->is_running = false;
	ended_ns += sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	ended_threads++;
	pool->is_taken[thread - threads] = false;
}

static void enter_fork(void)
{
	int saved_errno = errno;
	own_pid = getpid();
	pool->forks++;
	for (uint32_t slot = 0; slot < pool->used_slots; slot++) {
		threads[slot].is_running = false;
		threads[slot].ring.page = NULL; // A fork does not inherit the mapping.
	}
	pthread_setspecific(ending_key, NULL);
	struct thread *thread = take_slot();
	if (thread)
		enter_slot(thread);
	errno = saved_errno;
}

static size_t whole_pages(size_t size)
{
	return (size + PAGE - 1) / PAGE * PAGE;
}

bool pool_init(void)
{
	slot_size = whole_pages(plan->counter_count * sizeof(uint64_t));
	size_t count = USUAL_POOL_SIZE / slot_size,
	       least = 2 * (size_t)sysconf(_SC_NPROCESSORS_CONF) + 16;
	struct rlimit limit;
	if (count < least || (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY))
		count = least;
	slot_count = count < MAX_SLOTS ? (uint32_t)count : MAX_SLOTS;
	size_t head_size = whole_pages(sizeof *pool),
	       maps_size = (size_t)plan->map_count * COUNT_MAP_SIZE;
	uint8_t *memory =
		memory_reserve(head_size + maps_size + (slot_count + 1) * slot_size, true);
	if (!memory || !samples_init())
		return false;
	pool = (struct pool *)memory;
	maps = memory + head_size;
	slots = maps + maps_size;
	ignored_counters = (uint64_t *)(slots + slot_count * slot_size);
	ignored_counters[0] = (uintptr_t)maps;
	first_pid = own_pid = getpid();
	start_ns = sys_now_ns();
	start_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	return count_arch_init(maps) && pthread_key_create(&ending_key, leave_slot) == 0 &&
	       pthread_atfork(NULL, NULL, enter_fork) == 0 && enter_slot(take_slot());
}

void pool_count(uint32_t counter)
{
	__atomic_fetch_add((uint64_t *)slots + counter, 1, __ATOMIC_RELAXED);
}

uint64_t *pool_pause(void)
{
	uint64_t *counters = count_arch_counters();
	count_arch_use_counters(ignored_counters);
	return counters;
}

void pool_resume(uint64_t *counters)
{
	count_arch_use_counters(counters);
}

void pool_note_status(int module, enum count_status status)
{
	if (status > pool->statuses[module])
		pool->statuses[module] = (uint8_t)status;
}

static void *run_thread(void *argument)
{
	struct thread *thread = argument;
	enter_slot(thread);
	return thread->start(thread->argument);
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
			    void *argument)
{
	__typeof__(pthread_create) *real = ORIGINAL(pthread_create);
	// A library's constructor may start threads before ours has run.
	counter_start();
	struct thread *thread = plan ? take_slot() : NULL;
	if (!thread)
		return real(id, attributes, start, argument);
	thread->start = start;
	thread->argument = argument;
	int failure = real(id, attributes, run_thread, thread);
	if (failure)
		pool->is_taken[thread - threads] = false;
	return failure;
}

static int run_c11_thread(void *argument)
{
	struct thread *thread = argument;
	enter_slot(thread);
	return thread->start_c11(thread->argument);
}

EXPORTED int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
	counter_start();
	struct thread *thread = plan ? take_slot() : NULL;
	if (!thread)
		return ORIGINAL(thrd_create)(id, start, argument);
	thread->start_c11 = start;
	thread->argument = argument;
	int result = ORIGINAL(thrd_create)(id, run_c11_thread, thread);
	if (result != thrd_success)
		pool->is_taken[thread - threads] = false;
	return result;
}

static bool has_unseen_threads(void)
{
	double all_s = 1e-9 * (double)sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	double known_s = 0;
	for (uint32_t slot = 0; slot < pool->used_slots; slot++)
		known_s += threads[slot].is_running
				   ? 1e-9 * (double)sys_clock_ns(threads[slot].clock)
				   : 0;
	known_s += 1e-9 * (double)ended_ns + THREAD_END_S * ended_threads;
	return all_s - known_s > UNSEEN_LEAST_S + UNSEEN_SHARE * all_s;
}

bool pool_leave(void)
{
	// The child of vfork() shares all of this with its parent.
	if (getpid() != own_pid)
		return false;
	if (own_pid == first_pid) {
		pool->shares_counters = pool->shares_counters || has_unseen_threads();
		for (uint32_t slot = 0; slot < pool->used_slots; slot++)
			if (threads[slot].is_running)
				collect_samples(&threads[slot], false);
		pool->cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns;
		pool->wall_ns = sys_now_ns() - start_ns;
		pool->first_has_left = true;
		return true;
	}
	for (uint32_t slot = 0; slot < pool->used_slots; slot++)
		if (atomic_exchange(&threads[slot].is_running, false))
			pool->is_taken[slot] = false;
	return pool->first_has_left || (kill(first_pid, 0) < 0 && errno == ESRCH);
}

bool pool_prepare_exec(void)
{
	// A fork that only starts another program, as MPI_Init() does, is no thread of the job.
	static pid_t excused_pid;
	if (getpid() == own_pid && own_pid != first_pid && excused_pid != own_pid) {
		excused_pid = own_pid;
		pool->threads--;
		pool->forks--;
		pool->exec_forks++;
	}
	return getpid() == first_pid && pool_leave();
}

void pool_sum(struct count_result *result, uint64_t *counters)
{
	*result = (struct count_result){.magic = COUNT_MAGIC,
					.threads = pool->threads,
					.exec_forks = pool->exec_forks,
					.vector_bytes = count_arch_vector_bytes(),
					.shares_counters = pool->shares_counters,
					.has_forks = pool->forks > 0,
					.cpu_ns = pool->cpu_ns,
					.wall_ns = pool->wall_ns};
	memcpy(result->statuses, pool->statuses, sizeof result->statuses);
	for (uint32_t slot = 0, used = pool->used_slots; slot <= used; slot++) {
		const uint64_t *own = slot < used ? (uint64_t *)(slots + slot * slot_size)
						  : count_arch_spare_counters();
		for (uint32_t i = COUNT_FIRST_COUNTER; own && i < plan->counter_count; i++)
			counters[i] += own[i];
	}
	for (size_t i = (size_t)COUNT_FIRST_MAP * COUNT_MAP_SIZE;
	     i < (size_t)plan->map_count * COUNT_MAP_SIZE; i++)
		result->granules[i / COUNT_MAP_SIZE] += maps[i];
}
