// Stands for helper.c as a shared library. With -DLOCAL it has a thread-local variable, and with
// -DHIDDEN its inner call does not go through the PLT. With neither, that call does. With
// -DELSEWHERE the callee is left to another library.

double helper(double x);

#ifdef LOCAL
__thread double total;

static __attribute__((noinline)) double part(double x)
{
	return total = x;
}
#elif defined ELSEWHERE
double part(double x);
#else
#ifdef HIDDEN
static __attribute__((noinline))
#endif
double
part(double x);

double part(double x)
{
	return x * 0.5;
}
#endif

double helper(double x)
{
	static double values[64];
	for (int i = 0; i < 64; i++)
		values[i] = part(x + i);
	return values[(int)x];
}
