// A library whose own functions and variables have names that libc has too. It includes no header,
// since libc's would declare them otherwise.

int sync;
int stray_calls;

int accept(double energy, double temperature)
{
	return energy < temperature;
}

double signal(double time)
{
	return 2 * time;
}

double execv(double x)
{
	return x + 0.25;
}

static double halve(double x)
{
	return x / 2;
}

__attribute__((used)) static double (*choose(void))(double)
{
	return halve;
}

double kill(double x) __attribute__((ifunc("choose")));

// The collector calls libc's functions of these names.
void on_exit(void)
{
	stray_calls++;
}

void getcontext(void)
{
	stray_calls++;
}

__attribute__((constructor)) static void start(void)
{
	sync = 10;
}

int tick(void)
{
	return ++sync;
}
