// by_name LIBRARY own|global: load MPICH, and look up its functions in that library or in all.

#include <dlfcn.h>
#include <string.h>
#include <time.h>

#define WORLD 0x44000000
#define DOUBLE 0x4c00080b
#define SUM 0x58000003
#define LENGTH 1000000

int main(int argc, char **argv)
{
	void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
	void *scope = strcmp(argv[2], "own") == 0 ? library : RTLD_DEFAULT;
	int (*start)(void *, void *) = dlsym(scope, "MPI_Init");
	int (*end)(void) = dlsym(scope, "MPI_Finalize");
	int (*reduce)(void *, void *, int, int, int, int) = dlsym(scope, "MPI_Allreduce");
	static double out[LENGTH], in[LENGTH];
	start(NULL, NULL);
	for (clock_t until = clock() + CLOCKS_PER_SEC / 4; clock() < until;)
		reduce(out, in, LENGTH, DOUBLE, SUM, WORLD);
	return end();
}
