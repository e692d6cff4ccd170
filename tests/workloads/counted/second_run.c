// second_run JOB: each job calls step(), which does 2,000,000 operations, up to 100 times. Some
// jobs do other work when they are run again.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STEPS 100

static volatile double state;

static __attribute__((noinline)) void step(void)
{
	double value = state;
	for (int i = 0; i < 1000000; i++)
		value = value * 0.999 + 1;
	state = value;
}

static double cpu_s(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

static void save(const char *mode, int steps)
{
	FILE *file = fopen("state.txt", mode);
	fprintf(file, "%d\n", steps);
	fclose(file);
}

static int load(void)
{
	char line[32] = "0";
	FILE *file = fopen("state.txt", "r");
	if (file) {
		if (!fgets(line, sizeof line, file))
			abort();
		fclose(file);
	}
	return atoi(line);
}

static __attribute__((noinline)) void tiny(void)
{
	state = 1;
}

/** Counting makes this much slower, since each call leaves the copy and enters it again. */
static __attribute__((noinline)) void many_calls(void)
{
	for (int i = 0; i < 100000; i++)
		tiny();
}

int main(int argc, char **argv)
{
	const char *job = argv[1];
	int first = 0, last = STEPS;
	if (!strcmp(job, "restart")) { // It goes on from its last checkpoint, and loses little.
		first = load();
		save("w", STEPS / 10);
	} else if (!strcmp(job, "log")) { // It only adds to its file.
		save("a", 0);
	} else if (!strcmp(job, "scratch")) { // It reads only what it has just written.
		save("w", 0);
		first = load();
	} else if (!strcmp(job, "forks")) { // It starts another program, as MPI_Init() may.
		if (fork() == 0) {
			while (cpu_s() < 0.02)
				;
			execlp("true", "true", NULL);
			_exit(1);
		}
		wait(NULL);
	} else if (!strcmp(job, "variable")) { // Nothing but its time tells of the difference.
		last = getenv("SHORT") ? STEPS / 10 : STEPS;
	} else if (!strcmp(job, "deadline")) {
		while (cpu_s() < 0.5)
			many_calls();
		return 0;
	} else if (!strcmp(job, "timed")) { // It reads the clock as often, but does fixed work.
		for (int i = 0; i < 1000 && cpu_s() < 1000; i++)
			many_calls();
		return 0;
	}
	for (int i = first; i < last; i++)
		step();
}
