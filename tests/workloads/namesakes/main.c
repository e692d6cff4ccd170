// namesakes PLUGIN prints what it gets from the other files in this folder.

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

extern int sync, stray_calls;
int accept(double energy, double temperature);
double signal(double time);
double kill(double x);
double underlinked(void);
int tick(void);

int main(int argc, char **argv)
{
	nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
	while (clock() < CLOCKS_PER_SEC / 30)
		for (volatile int i = 0; i < 100000; i++)
			;
	int ticked = tick();
	double (*looked_up)(double) = (double (*)(double))dlsym(RTLD_DEFAULT, "signal");
	double (*plugin)(void) = (double (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "plugin");
	printf("%d %d %d %d %g %g %d %g %g %d\n", ticked, sync, accept(1, 2), accept(2, 1),
	       signal(1.5), kill(3), looked_up == signal, underlinked(), plugin(), stray_calls);
}
