// plugins STEP...: each step is a letter and a library's path.
//
//	o	open it, and call its run()
//	c	close it
//	t	print a checksum of its code
//	u	print a checksum of where the unwinder finds each byte's function to start

#include <dlfcn.h>
#include <stdio.h>

struct bases {
	char *text, *data, *function;
};

// NOLINTNEXTLINE(bugprone-reserved-identifier)
const void *_Unwind_Find_FDE(const void *pc, struct bases *bases);

static unsigned long checksum(void *library, char kind)
{
	// The libraries have all their code in the page of run().
	const char *run = dlsym(library, "run"), *start = run - (unsigned long)run % 4096;
	unsigned long sum = 0;
	for (const char *at = start; at < start + 4096; at++) {
		struct bases bases;
		long offset = _Unwind_Find_FDE(at, &bases) ? bases.function - start : 0;
		sum = sum * 31 + (unsigned long)(kind == 't' ? *at : offset);
	}
	return sum;
}

int main(int argc, char **argv)
{
	for (volatile int i = 0; i < 5000000; i++)
		;
	for (char **step = argv + 1; *step; step++) {
		void *library = dlopen(*step + 1, RTLD_NOW | (**step == 'o' ? 0 : RTLD_NOLOAD));
		if (!library)
			return 1;
		if (**step == 'o') {
			((void (*)(void))dlsym(library, "run"))();
			continue;
		}
		if (**step == 'c')
			dlclose(library);
		else
			printf("%lx\n", checksum(library, **step));
		dlclose(library);
	}
}
