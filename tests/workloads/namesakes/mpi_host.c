// mpi_host local|global PLUGIN PLUGIN loads two copies of mpi_stand_in.c, and prints their answers.

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
	while (clock() < CLOCKS_PER_SEC / 30)
		;
	for (int i = 2; i < argc; i++) {
		void *plugin =
			dlopen(argv[i], RTLD_NOW | (*argv[1] == 'g' ? RTLD_GLOBAL : RTLD_LOCAL));
		int answer;
		((void (*)(int *))dlsym(plugin, "finalize"))(&answer);
		printf("%d ", answer);
	}
}
