// Two threads on each rank set up, step and write out. Only the steps are wanted.
// With "flicker", measuring goes on and off twenty times; with "late", it only ever goes on.
// With "noisy", the pause holds a long system call and another program.

#include "work.h"

#include <fcntl.h>
#include <mpi.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

DEFINE_WORK(set_up)
DEFINE_WORK(step)
DEFINE_WORK(write_out)

static double measured_s;

static void measured_step(double seconds)
{
	MPI_Pcontrol(1);
	double began_s = MPI_Wtime();
#pragma omp parallel num_threads(2)
	step(seconds);
	measured_s += MPI_Wtime() - began_s;
	MPI_Pcontrol(0);
}

static void be_noisy(char *program)
{
	static char block[1 << 27];
	EXPECT(read(open("/dev/urandom", O_RDONLY), block, sizeof block) > 0);
	pid_t child;
	EXPECT(posix_spawn(&child, program, NULL, NULL, (char *[]){program, NULL}, environ) == 0);
	waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	if (!MODE("late"))
		MPI_Pcontrol(0);
	if (MODE("noisy"))
		be_noisy(argv[2]);
	// With more, the steps would be bursts, which the timer engine withholds on a shared CPU.
	int rounds = MODE("flicker") ? 20 : 1;
	for (int round = 0; round < rounds; round++) {
#pragma omp parallel num_threads(2)
		set_up(0.15 / rounds);
		measured_step(0.3 / rounds);
	}
	MPI_Pcontrol(2, "a label for another tool");
	write_out(0.15);
	fprintf(stderr, "measured_s=%f\n", measured_s);
	MPI_Finalize();
	return 0;
}
