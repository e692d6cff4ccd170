// This is linked without library.c, so its references ask for libc's versions of the names. The
// loader still gives it the library's.

double signal(double time);
double execv(double x);

static double early;

__attribute__((constructor)) static void start(void)
{
	early = signal(4) + execv(1);
}

double underlinked(void)
{
	return early + signal(1);
}
