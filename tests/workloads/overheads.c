// Causes that lie outside a program's loops, each beside its cure and its look-alikes.
// Usage: overheads KERNEL. A line that ends in "of KERNEL" is the one to be named.

#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline)) static void
#define KEEP(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")

enum {
	LARGE = 40 << 20, // glibc maps and unmaps a block of this size every time.
	PAGE = 4096,
	COUNT = 1024,
};

static double cells[COUNT];
static long steps_done;
static float from[COUNT], to[COUNT];

/** Kernels run for a fixed CPU time, since what a step costs varies widely with the runtime. */
static int has_time(void)
{
	return clock() < CLOCKS_PER_SEC / 2;
}

static void touch(char *block, size_t size)
{
	// Huge pages would leave few faults to count.
	madvise(block - (size_t)block % (size_t)getpagesize(), size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += PAGE)
		block[at] = 1;
	KEEP(block);
}

KERNEL remap(void)
{
	for (int step = 0; step < 24; step++) {
		char *block = malloc(LARGE);
		touch(block, LARGE);
		free(block); // of remap
		KEEP(cells);
	}
}

KERNEL own_map(void)
{
	for (int step = 0; step < 24; step++) {
		char *block = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				   -1, 0);
		touch(block, LARGE);
		munmap(block, LARGE); // of own_map
	}
}

KERNEL touch_once(void)
{
	const size_t size = 10 * (size_t)LARGE;
	char *block = malloc(size);
	touch(block, size);
	free(block);
}

KERNEL killed(void)
{
	touch_once();
	while (clock() < 3 * CLOCKS_PER_SEC / 2)
		;
	raise(SIGKILL);
}

KERNEL system_calls(void)
{
	static char block[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);
	while (clock() < CLOCKS_PER_SEC / 4 && read(fd, block, sizeof block) > 0)
		;
	close(fd);
}

KERNEL allocate(void)
{
	for (; has_time(); steps_done++)
		for (int i = 0; i < 100000; i++) {
			char *block = malloc(2000); // of allocate
			KEEP(block);
			free(block);
		}
}

KERNEL reuse(void)
{
	char *block = malloc(2000);
	for (; has_time(); steps_done++)
		for (int i = 0; i < 100000; i++)
			KEEP(block);
	free(block);
}

KERNEL copy(void)
{
	char *block = calloc(2, 1 << 16);
	volatile size_t size = 1 << 16;
	for (int i = 0; i < 200000; i++) {
		memcpy(block, block + size, size);
		KEEP(block);
	}
	free(block);
}

static inline double work(int steps, double x)
{
	for (int i = 0; i < steps; i++)
		x = x * 0.5 + 1;
	return x;
}

KERNEL dynamic(void)
{
	for (; has_time(); steps_done++) {
#pragma omp parallel for schedule(monotonic : dynamic) // of dynamic
		for (int i = 0; i < 4000000; i++) {
			double x = work(2, i);
			KEEP(&x);
		}
	}
}

KERNEL fixed(void)
{
	for (; has_time(); steps_done++) {
#pragma omp parallel for schedule(static)
		for (int i = 0; i < 4000000; i++) {
			double x = work(2, i);
			KEEP(&x);
		}
	}
}

KERNEL coarse(void)
{
#pragma omp parallel for schedule(dynamic)
	for (int i = 0; i < COUNT; i++) {
#pragma omp critical
		cells[0]++;
		double x = work(200000, i);
#pragma omp atomic
		cells[1] += x;
	}
}

KERNEL uneven(void)
{
	for (int step = 0; step < 20; step++) {
#pragma omp parallel
		{
			if (omp_get_thread_num() == step % 2)
				cells[0] = work(5000000, step);
#pragma omp barrier
		}
	}
}

KERNEL critical(void)
{
#pragma omp parallel reduction(+ : steps_done)
	for (; has_time(); steps_done++)
		for (int i = 0; i < 2000; i++) {
#pragma omp critical // of critical
			cells[0] += i;
		}
}

KERNEL atomic(void)
{
#pragma omp parallel reduction(+ : steps_done)
	for (; has_time(); steps_done++)
		for (int i = 0; i < 2000; i++) {
#pragma omp atomic // of atomic
			cells[0] += i;
		}
}

KERNEL reduce(void)
{
	double sum = 0;
#pragma omp parallel reduction(+ : steps_done, sum)
	for (; has_time(); steps_done++)
		for (int i = 0; i < 2000; i++)
			sum += i;
	cells[0] = sum;
}

KERNEL small(void)
{
	while (clock() < CLOCKS_PER_SEC)
		for (int step = 0; step < 100; step++, steps_done++) {
#pragma omp parallel for // of small
			for (int i = 0; i < 16; i++)
				cells[i] = work(20, cells[i]);
		}
}

/** The OpenMP runtime allocates and frees a team for each of these regions. */
KERNEL lone_regions(void)
{
	while (clock() < CLOCKS_PER_SEC / 2)
		for (int step = 0; step < 10000; step++, steps_done++) {
#pragma omp parallel num_threads(1)
			cells[0]++;
		}
}

KERNEL hoisted(void)
{
#pragma omp parallel for
	for (int i = 0; i < 16; i++)
		for (int step = 0; step < 200000; step++)
			cells[i] = work(20, cells[i]);
	steps_done = 200000;
}

KERNEL damp(float size)
{
	for (int i = 0; i < COUNT; i++)
		from[i] = size * (float)(1 + i % 3);
	for (; has_time(); steps_done++)
		for (int step = 0; step < 200; step++) {
			for (int i = 0; i < COUNT; i++)
				to[i] = from[i] * 0.7f / (1.5f + from[i]); // of subnormal
			KEEP(to);
		}
}

KERNEL subnormal(void)
{
	damp(1e-39f);
}

/** One subnormal number sets the flags for good, and stays in a register. */
KERNEL sticky(void)
{
	volatile double tiny = 1e-310;
	tiny *= 0.3;
#ifdef __x86_64__
	__asm__ volatile("movq %0, %%xmm13" ::"r"(7L) : "xmm13");
#endif
	damp(1);
}

int main(int argc, char **argv)
{
#define TRY(kernel)                                                                                \
	if (argc == 2 && strcmp(argv[1], #kernel) == 0)                                            \
	return kernel(), fprintf(stderr, "steps=%ld\n", steps_done) < 0
	TRY(remap);
	TRY(own_map);
	TRY(touch_once);
	TRY(killed);
	TRY(system_calls);
	TRY(allocate);
	TRY(reuse);
	TRY(copy);
	TRY(dynamic);
	TRY(fixed);
	TRY(coarse);
	TRY(uneven);
	TRY(critical);
	TRY(atomic);
	TRY(reduce);
	TRY(small);
	TRY(lone_regions);
	TRY(hoisted);
	TRY(subnormal);
	TRY(sticky);
	return 2;
}
