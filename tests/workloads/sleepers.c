// sleepers JOB THREADS [TEXT]: in each job, read_input() sleeps for 0.3 s. See main() for what else
// happens.

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define KEEP static __attribute__((noinline))
#define NAP_US 300000
#define WORK_S 0.3
#define MAX_THREADS 32

static int threads;
static pthread_t ids[MAX_THREADS];
static pthread_barrier_t barrier;
static atomic_bool has_read;
static volatile int sink;

KEEP void read_input(void)
{
	usleep(NAP_US);
	has_read = true;
}

KEEP void write_output(void)
{
	usleep(NAP_US);
	sink++;
}

static double cpu_s(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

KEEP void work(double seconds)
{
	for (double end_s = cpu_s() + seconds; cpu_s() < end_s;)
		for (int i = 0; i < 20000; i++)
			sink = i;
}

static void *work_after_barrier(void *unused)
{
	pthread_barrier_wait(&barrier);
	work(WORK_S / threads);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void *read_if_first(void *id)
{
	if (id == ids)
		read_input();
	return work_after_barrier(NULL);
}

static void *read_and_work(void *unused)
{
	pthread_barrier_wait(&barrier);
	read_input();
	return work_after_barrier(NULL);
}

static void *work_until_read(void *unused)
{
	while (!has_read)
		work(0.001);
	return NULL;
}

static void start(void *(*routine)(void *), int at_barrier)
{
	pthread_barrier_init(&barrier, NULL, at_barrier);
	for (int i = 0; i < threads; i++)
		pthread_create(&ids[i], NULL, routine, &ids[i]);
}

static void work_as_team(void)
{
#pragma omp parallel num_threads(threads)
	work(0.05);
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
	read_input();
	return (ssize_t)size;
}

static void on_alarm(int signo)
{
	read_input();
}

/** The call that this function makes has read_input() within it. */
KEEP void call_around(bool by_handler)
{
	if (by_handler) {
		sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
		setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
		while (!has_read)
			usleep(NAP_US);
	} else {
		FILE *file = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_stream});
		fputs("x", file);
		fclose(file);
	}
	sink++;
}

/** Wait for a lock that another thread holds while it reads. */
KEEP void lock_file(int fd)
{
	if (fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK}))
		exit(1);
}

static void *read_and_close(void *fd)
{
	read_input();
	close(*(int *)fd);
	return NULL;
}

int main(int argc, char **argv)
{
	const char *job = argv[1];
	threads = atoi(argv[2]);
	if (!strcmp(job, "pool")) { // The threads wait for the input.
		start(work_after_barrier, threads + 1);
		read_input();
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
	} else if (!strcmp(job, "later")) { // They have not started.
		read_input();
		start(work_after_barrier, threads);
	} else if (!strcmp(job, "team")) { // They sleep in the OpenMP runtime.
		work_as_team();
		read_input();
		work_as_team();
		return 0;
	} else if (!strcmp(job, "reader")) { // One of them reads.
		start(read_if_first, threads);
	} else if (!strcmp(job, "all")) { // All read at once.
		start(read_and_work, threads);
	} else if (!strcmp(job, "beside")) { // They work meanwhile.
		work(0.05);
		start(work_until_read, 1);
		read_input();
	} else if (!strcmp(job, "stream") || !strcmp(job, "handler")) {
		call_around(*job == 'h');
		write_output();
	} else if (!strcmp(job, "file")) {
		static int held;
		lock_file(held = creat("lock", 0600));
		threads = 1;
		pthread_create(ids, NULL, read_and_close, &held);
		lock_file(creat("lock", 0600));
	} else if (!strcmp(job, "steal")) { // TEXT is written to the file `stat` at the end.
		work(WORK_S);
		read_input();
		FILE *file = fopen("stat", "w");
		return !file || fputs(argv[3], file) < 0 || fclose(file);
	} else {
		read_input();
	}
	for (int i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
}
