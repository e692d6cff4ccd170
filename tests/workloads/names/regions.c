// C with OpenMP, for matching across compilers. A comment of the form "= NAME SECONDS" marks a
// line whose row has that much CPU time; "omp" in it stands for that line's region.

#include "../work.h"

// One compiler inlines this and the other does not, unless the test asks for equal inlining.
#if defined(__clang__) || defined(EQUAL_INLINING)
#define SOMETIMES_INLINE NOINLINE
#else
#define SOMETIMES_INLINE inline __attribute__((always_inline))
#endif

static SOMETIMES_INLINE void pack(double seconds) // = pack 0.1
{
	BURN(seconds);
}

static inline __attribute__((always_inline)) void small_helper(double seconds)
{
	BURN(seconds);
}

static NOINLINE void exchange(void) // = exchange 0.2
{
	pack(0.1);
	small_helper(0.1);
	BURN(0.1);
}

// A constant and an unused argument invite clones.
static NOINLINE void cloned(double seconds, const int *unused) // = cloned 0.1
{
	BURN(seconds);
}

void ends_in_(void);
NOINLINE void ends_in_(void) // = ends_in_ 0.1
{
	BURN(0.1);
}

void force(void);
NOINLINE void force(void)
{
#pragma omp parallel num_threads(2) // = force omp 0.1
	{
		BURN(0.05);
	}
	// Edits go here.
#pragma omp parallel for num_threads(2) // = force omp 0.3
	for (int i = 0; i < 2; i++) {
		BURN(0.15);
	}
}

int main(int argc, char **argv)
{
	force();
	exchange();
	cloned(0.1, &argc);
	ends_in_();
	return 0;
}
