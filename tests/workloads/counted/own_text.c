// Works for a while in code with many ways in, and then writes its own machine code to the file
// that its argument names.

#include <stdio.h>

extern const char __executable_start[], etext[]; // NOLINT(bugprone-reserved-identifier)

static volatile unsigned sink;

static __attribute__((noinline)) unsigned tiny(unsigned value)
{
	return value + 1;
}

static __attribute__((noinline)) unsigned cases(unsigned value)
{
	switch (value % 9) {
	case 0:
		return tiny(value) * 3;
	case 1:
		value ^= 5;
		__attribute__((fallthrough));
	case 2:
		return value << 2;
	case 4:
		return tiny(tiny(value)) ^ 1;
	case 5:
		return value / 7;
	case 7:
		sink = value;
		return 0;
	default:
		return ~value;
	}
}

int main(int argc, char **argv)
{
	for (unsigned i = 0; i < 20000000; i++)
		sink = cases(i);
	FILE *file = fopen(argv[1], "wb");
	// The linker's first symbol is at offset 0 of the file, and the gaps up to etext are
	// mapped.
	size_t size = (size_t)(etext - __executable_start);
	return !file || fwrite(__executable_start, 1, size, file) != size || fclose(file);
}
