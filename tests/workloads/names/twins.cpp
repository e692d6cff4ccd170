// Instances and static functions with identical code, and a constructor, which has two symbols.

#define APART __attribute__((noinline))

static volatile long none = 0, many = 10000000;
static volatile double sink;

static inline __attribute__((always_inline)) void relax(long n, double k)
{
	double x = 1;
	for (long i = 0; i < n; i++)
		x = 1 / (x + k);
	sink = x;
}

template <typename Tag> APART void advance(long n)
{
	relax(n, 2);
}

static APART void idle(long n)
{
	relax(n, 3);
}

static APART void busy(long n)
{
	relax(n, 3);
}

struct Mesh {
	APART explicit Mesh(long n);
};

Mesh::Mesh(long n)
{
	relax(n, 4);
}

int main()
{
	advance<char>(none);
	advance<float>(many);
	idle(none);
	busy(many);
	Mesh mesh(many);
}
