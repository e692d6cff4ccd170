// Products of matrices by whichever libblas.so.3 is found. Usage: matrices SIZE TIMES.

#include <stdlib.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
	    const double *, const int *, const double *, const int *, const double *, double *,
	    const int *);

int main(int argc, char **argv)
{
	static double a[400 * 400], b[400 * 400], c[400 * 400];
	if (argc != 3)
		return 2;
	int size = (int)strtol(argv[1], NULL, 10);
	for (int i = 0; i < size * size; i++)
		a[i] = b[i] = 1 + i % 7;
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
		dgemm_("N", "N", &size, &size, &size, &(double){1}, a, &size, b, &size,
		       &(double){0}, c, &size);
	return 0;
}
