// crossprof-roofs FOLDER: measures what the cores of a counted job can do at best, all at once.
// Noise only ever slows a trial, so each figure is that of the best of several.

#include "roofs/kernels.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define TRIAL_S 0.008
#define PEAK_TRIAL_S 0.003
#define TRIALS 7
#define MIB ((size_t)1 << 20)

// A thread's arrays for the memory roof are this many times its share of the caches, within limits.
#define MEMORY_FACTOR 6
#define LEAST_MEMORY (32 * MIB)
#define MOST_MEMORY (512 * MIB)

// A virtual machine may be told of a huge cache that it shares with others. Above this size, a
// cache is believed only as far as it is clearly faster than memory.
#define SURE_CACHE (32 * MIB)
#define CACHE_GAIN 1.3

static struct count_plan plan;
static struct count_roofs roofs = {.magic = COUNT_MAGIC};
static size_t cache_share[COUNT_MEMORY], memory_size; // of one thread
static pthread_barrier_t barrier;

static struct worker {
	pthread_t id;
	double *arrays;
	double start_s, end_s, cpu_s, work;
} * workers;

static double read_s(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

enum stream {
	STREAM_TRIAD,
	STREAM_READ,
	STREAM_UPDATE,
};

/** What is measured: a kernel, or else a stream over so many bytes. */
struct load {
	const struct peak_kernel *kernel;
	enum stream stream;
	size_t size;
};

/** Touch one number in each 64 bytes, so that nothing but memory can be the limit. */
static void touch_lines(volatile double *array, size_t size, bool writes)
{
	for (size_t i = 0; i < size / sizeof *array; i += 64 / sizeof *array) {
		double value = array[i];
		if (writes)
			array[i] = value;
	}
}

/** Do a little of @load. Returns the instructions or bytes. */
static double step(const struct worker *own, struct load load)
{
	const long passes = 5000;
	if (load.kernel) {
		load.kernel->run(passes);
		return (double)passes * load.kernel->instructions;
	}
	size_t size = load.size;
	if (load.stream != STREAM_TRIAD) {
		touch_lines(own->arrays, size, load.stream == STREAM_UPDATE);
		return (double)size;
	}
	// The gaps keep the arrays from falling into the same sets of a cache.
	const size_t gap = 136, count = (size / (3 * sizeof(double)) - gap) / 64 * 64;
	size_t repeats = MIB / size + 1;
	for (size_t i = 0; i < repeats; i++)
		triad(own->arrays, own->arrays + count + gap, own->arrays + 2 * (count + gap),
		      count);
	return (double)(repeats * count * 3 * sizeof(double));
}

/**
 * The rate of all threads together, in the trial in which they did most. It is by CPU time, as the
 * job's own rates are. Every thread calls this, and gets the same answer.
 */
static uint64_t measure(struct worker *own, struct load load)
{
	double best = 0, best_by_cpu = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		pthread_barrier_wait(&barrier);
		own->start_s = read_s(CLOCK_MONOTONIC);
		own->cpu_s = -read_s(CLOCK_THREAD_CPUTIME_ID);
		own->work = 0;
		do
			own->work += step(own, load);
		while ((own->end_s = read_s(CLOCK_MONOTONIC)) <
		       own->start_s + (load.kernel ? PEAK_TRIAL_S : TRIAL_S));
		own->cpu_s += read_s(CLOCK_THREAD_CPUTIME_ID);
		pthread_barrier_wait(&barrier);
		double start_s = own->start_s, end_s = own->end_s, work = 0, by_cpu = 0;
		for (const struct worker *other = workers; other < workers + roofs.threads;
		     other++) {
			start_s = other->start_s < start_s ? other->start_s : start_s;
			end_s = other->end_s > end_s ? other->end_s : end_s;
			work += other->work;
			by_cpu += other->cpu_s > 0 ? other->work / other->cpu_s : 0;
		}
		if (work / (end_s - start_s) > best) {
			best = work / (end_s - start_s);
			best_by_cpu = by_cpu;
		}
	}
	return (uint64_t)best_by_cpu;
}

static void measure_peaks(struct worker *own, struct count_roofs *found)
{
	for (enum count_vector_width vector_width = 0; vector_width < COUNT_VECTOR_WIDTHS;
	     vector_width++) {
		for (enum count_peak kind = 0; kind < COUNT_PEAKS; kind++) {
			struct peak_kernel kernel = peak_kernel_of(kind, vector_width);
			if (kernel.run)
				found->instructions_per_s[kind][vector_width] =
					measure(own, (struct load){.kernel = &kernel});
		}
		uint64_t flops = found->instructions_per_s[COUNT_PEAK_MULTIPLY][vector_width] *
				 (uint64_t)peak_kernel_of(COUNT_PEAK_MULTIPLY, vector_width).flops;
		uint64_t *peak = vector_width == COUNT_SCALAR ? &found->scalar_flops_per_s
							      : &found->vector_flops_per_s;
		*peak = flops > *peak ? flops : *peak;
	}
}

static void measure_levels(struct worker *own, struct count_roofs *found)
{
	found->bytes_per_s[COUNT_MEMORY] = measure(own, (struct load){.size = memory_size});
	found->read_bytes_per_s =
		measure(own, (struct load){.stream = STREAM_READ, .size = memory_size});
	found->updated_bytes_per_s =
		measure(own, (struct load){.stream = STREAM_UPDATE, .size = memory_size});
	for (enum count_level level = COUNT_L1; level < COUNT_MEMORY; level++) {
		size_t share = cache_share[level], below = level ? cache_share[level - 1] : 0;
		while (share * roofs.threads > SURE_CACHE && level == COUNT_L3 &&
		       (share > memory_size ||
			(double)measure(own, (struct load){.size = share / 2}) <
				CACHE_GAIN * (double)found->bytes_per_s[COUNT_MEMORY]))
			share /= 2;
		found->cache_bytes[level] = share * roofs.threads;
		// The arrays have to overflow the level below, and fit this one with ease.
		size_t size =
			level == COUNT_L3 && 4 * below < share / 2 && below ? 4 * below : share / 2;
		if (size > below && size >= 8192 && size <= memory_size)
			found->bytes_per_s[level] = measure(own, (struct load){.size = size});
	}
}

static void *work(void *argument)
{
	struct worker *own = argument;
	// The memory is first touched by the thread that uses it, so that it lies near its core.
	own->arrays =
		mmap(NULL, memory_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (own->arrays == MAP_FAILED)
		_exit(1);
	madvise(own->arrays, memory_size, MADV_HUGEPAGE);
	for (size_t i = 0; i < memory_size / sizeof(double); i++)
		own->arrays[i] = 1;
	struct count_roofs found = roofs;
	measure_peaks(own, &found);
	measure_levels(own, &found);
	pthread_barrier_wait(&barrier);
	if (own == workers)
		roofs = found;
	return NULL;
}

static bool read_cache_fact(int cpu, int index, const char *name, char *text, int size)
{
	char path[128];
	snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index%d/%s", cpu, index,
		 name);
	FILE *file = fopen(path, "re");
	bool found = file && fgets(text, size, file);
	if (file)
		fclose(file);
	return found;
}

/** How many of @allowed are in @list, such as "0-7,64-71". */
static size_t count_allowed(char *list, const cpu_set_t *allowed, size_t set_size)
{
	size_t count = 0;
	for (char *at = list; *at >= '0' && *at <= '9'; at += *at == ',') {
		long first = strtol(at, &at, 10),
		     last = *at == '-' ? strtol(at + 1, &at, 10) : first;
		for (long cpu = first; cpu <= last && cpu < COUNT_MAX_CPUS; cpu++)
			count += CPU_ISSET_S((size_t)cpu, set_size, allowed);
	}
	return count;
}

/** Find each thread's share of each cache, taking the threads to be spread evenly over @allowed. */
static void read_caches(const cpu_set_t *allowed, size_t set_size)
{
	int cpu = 0;
	while (!CPU_ISSET_S((size_t)cpu, set_size, allowed))
		cpu++;
	char type[32], level[32], size[32], sharers[4096];
	for (int index = 0; read_cache_fact(cpu, index, "type", type, sizeof type); index++) {
		if (*type == 'I' || !read_cache_fact(cpu, index, "level", level, sizeof level) ||
		    !read_cache_fact(cpu, index, "size", size, sizeof size) ||
		    !read_cache_fact(cpu, index, "shared_cpu_list", sharers, sizeof sharers) ||
		    *level < '1' || *level > '3')
			continue;
		size_t users = count_allowed(sharers, allowed, set_size) * roofs.threads /
			       (size_t)CPU_COUNT_S(set_size, allowed);
		cache_share[*level - '1'] = (strtoul(size, NULL, 10) << 10) / (users ? users : 1);
	}
}

/** The CPUs that the recorded workers had, if there are enough of them here; else all. */
static bool choose_cpus(cpu_set_t *allowed, size_t set_size)
{
	for (int attempt = 0; attempt < 2; attempt++) {
		memset(allowed, 0xff, set_size);
		if (attempt == 0)
			memcpy(allowed, plan.roof_cpus, set_size);
		if (sched_setaffinity(0, set_size, allowed) == 0 &&
		    sched_getaffinity(0, set_size, allowed) == 0 &&
		    (uint64_t)CPU_COUNT_S(set_size, allowed) >= roofs.threads)
			return true;
	}
	return false;
}

static bool transfer(const char *folder, const char *name, bool writes, void *bytes, size_t size)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/%s", folder, name);
	FILE *file = fopen(path, writes ? "we" : "re");
	bool is_whole =
		file && (writes ? fwrite(bytes, size, 1, file) : fread(bytes, size, 1, file)) == 1;
	return file && fclose(file) == 0 && is_whole;
}

int main(int argc, char **argv)
{
	const size_t set_size = CPU_ALLOC_SIZE(COUNT_MAX_CPUS);
	cpu_set_t *allowed = CPU_ALLOC(COUNT_MAX_CPUS);
	if (argc != 2 || !allowed || !transfer(argv[1], COUNT_PLAN_FILE, false, &plan, sizeof plan))
		return 2;
	roofs.threads = plan.roof_threads;
	if (!roofs.threads || !choose_cpus(allowed, set_size))
		return 1;
	gethostname(roofs.host, sizeof roofs.host - 1);
	read_caches(allowed, set_size);
	memory_size = MEMORY_FACTOR * (cache_share[COUNT_L2] + cache_share[COUNT_L3]);
	memory_size = memory_size < LEAST_MEMORY  ? LEAST_MEMORY
		      : memory_size > MOST_MEMORY ? MOST_MEMORY
						  : memory_size;

	workers = calloc(plan.roof_threads, sizeof *workers);
	if (!workers || pthread_barrier_init(&barrier, NULL, (unsigned)roofs.threads))
		return 1;
	for (struct worker *worker = workers; worker < workers + roofs.threads; worker++)
		if (pthread_create(&worker->id, NULL, work, worker))
			return 1;
	for (struct worker *worker = workers; worker < workers + roofs.threads; worker++)
		pthread_join(worker->id, NULL);
	return !transfer(argv[1], COUNT_ROOFS_FILE, true, &roofs, sizeof roofs);
}
