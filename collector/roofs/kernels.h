// The loops that the roofs are measured with. CMake picks x86_64.c or aarch64.c.
#pragma once

#include "count_format.h"

#include <stddef.h>

/** A loop of independent floating-point instructions of one width. */
struct peak_kernel {
	void (*run)(long passes); // NULL if this processor lacks the width
	int instructions;         // in one pass
	int flops;                // of one FMA of that width, in double precision
};

struct peak_kernel peak_kernel_of(enum count_peak peak, enum count_vector_width vector_width);

/** a = b + 3c, with the widest vectors. @count is a multiple of 64, and the arrays are aligned
 * to 64. */
void triad(double *a, const double *b, const double *c, size_t count);

/** Define @name as that loop for vectors of @bytes. */
#define DEFINE_TRIAD(name, bytes)                                                                  \
	void name(double *a, const double *b, const double *c, size_t count)                       \
	{                                                                                          \
		typedef double vector __attribute__((vector_size(bytes), may_alias));              \
		for (size_t i = 0; i < count * sizeof(double) / (bytes); i += 4) {                 \
			_Pragma("GCC unroll 4") for (size_t j = i; j < i + 4;                      \
						     j++)((vector *)a)[j] =                        \
				((const vector *)b)[j] + 3 * ((const vector *)c)[j];               \
		}                                                                                  \
	}
