// The distributions that the tests need. Degrees of freedom need not be whole.
#pragma once

#include "base/memory.h"

/** The probability that Student's t lies further from 0 than @t. */
double student_two_tails(double t, double degrees_of_freedom);

/** The t for which that probability is @alpha. */
double student_critical(double alpha, double degrees_of_freedom);

/** The probability that Fisher's F exceeds @ratio. */
double fisher_upper_tail(double ratio, double upper_degrees_of_freedom,
			 double lower_degrees_of_freedom);

/** Order two doubles for qsort(). */
int compare_doubles(const void *a, const void *b);

/** The median of @values, of which there is at least one. They are left sorted. */
double median_of(double *values, size_t count);

/** The standard deviation that the median absolute deviation implies. This overwrites @values. */
double robust_deviation(double *values, size_t count);
