// stream BYTES TOTAL: pass over that much memory again and again, until TOTAL bytes are done.

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	size_t count = (size_t)strtod(argv[1], NULL) / sizeof(double);
	double *values = calloc(count, sizeof *values);
	if (!values)
		return 1;
	for (size_t left = (size_t)strtod(argv[2], NULL) / sizeof(double); left;) {
		size_t length = left < count ? left : count;
		for (size_t i = 0; i < length; i++)
			values[i] += 1;
		left -= length;
	}
	printf("%g\n", values[0]);
	free(values);
	return 0;
}
