// C++ with OpenMP, for matching across compilers. See regions.c for the marks.

#include "../work.h"

#include <string>
#include <vector>

#if defined(__clang__) || defined(EQUAL_INLINING)
#define SOMETIMES_INLINE NOINLINE
#else
#define SOMETIMES_INLINE inline __attribute__((always_inline))
#endif

namespace grid
{
struct Mesh {
	NOINLINE Mesh() // = grid::Mesh::Mesh\(\) 0.1
	{
		BURN(0.1);
	}
	NOINLINE std::string label() const // = grid::Mesh::label\(\).const 0.1
	{
		BURN(0.1);
		return "mesh";
	}
	NOINLINE void sweep()
	{
#pragma omp parallel num_threads(2) // = grid::Mesh::sweep\(\) omp 0.1
		{
			BURN(0.05);
#pragma omp parallel num_threads(1) // = grid::Mesh::sweep\(\) omp 0.2
			{
				BURN(0.1);
			}
			// Edits go here.
#pragma omp single
			{
#pragma omp task // = grid::Mesh::sweep\(\) omp 0.15
				{
					BURN(0.15);
				}
			}
		}
	}
};
} // namespace grid

// gcc's debug data gives an inlined static function no linkage name.
static SOMETIMES_INLINE void pack(const std::vector<unsigned long> &cells,
				  size_t) // = pack\(std::vector.* 0.1
{
	BURN(0.1 + static_cast<double>(cells.size()));
}

static SOMETIMES_INLINE void pack(int) // = pack\(int\) 0.05
{
	BURN(0.05);
}

template <class T> NOINLINE void scale(T seconds)
{
	BURN(seconds);
}
template void scale(float);  // = void.scale<float>\(float\) 0.05
template void scale(double); // = void.scale<double>\(double\) 0.15

template <class Body> NOINLINE void for_all(Body body)
{
#pragma omp parallel num_threads(2)
	{
		BURN(body());
	}
}

// Clang inlines this, and then leaves it nameless in the debug data.
template <int Twentieths> void staged()
{
	[]() NOINLINE { BURN(0.05 * Twentieths); }();
}

NOINLINE void step()
{
	auto first = [](double seconds) NOINLINE { BURN(seconds); };
	auto second = [](double seconds) NOINLINE { BURN(seconds); };
	first(0.05);
	second(0.2);
	for_all([] { return 0.05; });
	for_all([] { return 0.125; });
}

int main(int argc, char **)
{
	grid::Mesh mesh;
	mesh.sweep();
	pack(std::vector<unsigned long>(static_cast<size_t>(argc - 1)), mesh.label().size());
	pack(argc);
	scale(0.05F);
	scale(0.15);
	step();
	staged<1>();
	staged<3>();
}
