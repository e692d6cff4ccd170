#include "compare/stats/distributions.h"

#include <math.h>

/** The regularised incomplete beta function, from its continued fraction. */
static double beta_share(double x, double a, double b)
{
	if (x <= 0 || x >= 1)
		return x >= 1;
	// The fraction converges quickly only below this point, so a larger x is mirrored.
	int mirrored = x > (a + 1) / (a + b + 2);
	if (mirrored) {
		double first = a;
		a = b;
		b = first;
		x = 1 - x;
	}
	// The fraction is evaluated outwards, from a depth at which the rest no longer matters.
	double fraction = 1;
	for (int term = 2 * (20 + 3 * (int)sqrt(fmax(a, b))); term > 0; term--) {
		int m = term / 2;
		double above = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
		fraction = 1 + above * x / ((a + term - 1) * (a + term)) / fraction;
	}
	double share = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) /
		       (a * fraction);
	return mirrored ? 1 - share : share;
}

double student_two_tails(double t, double degrees_of_freedom)
{
	return beta_share(degrees_of_freedom / (degrees_of_freedom + t * t), degrees_of_freedom / 2,
			  0.5);
}

// Newton's method finds t, on the logarithms of t and of its tails, which lie close to a line.
double student_critical(double alpha, double degrees_of_freedom)
{
	double scale = lgamma((degrees_of_freedom + 1) / 2) - lgamma(degrees_of_freedom / 2) -
		       log(degrees_of_freedom * M_PI) / 2;
	double t = sqrt(-2 * log(alpha)), step = 1;
	for (int turn = 0; turn < 50 && fabs(step) > 1e-5; turn++) {
		double tails = student_two_tails(t, degrees_of_freedom);
		double density = exp(scale - (degrees_of_freedom + 1) / 2 *
						     log1p(t * t / degrees_of_freedom));
		step = log(tails / alpha) * tails / (2 * density * t);
		t *= exp(step);
	}
	return t;
}

double fisher_upper_tail(double ratio, double upper_degrees_of_freedom,
			 double lower_degrees_of_freedom)
{
	return beta_share(lower_degrees_of_freedom /
				  (lower_degrees_of_freedom + upper_degrees_of_freedom * ratio),
			  lower_degrees_of_freedom / 2, upper_degrees_of_freedom / 2);
}

int compare_doubles(const void *a, const void *b)
{
	return ORDER(*(const double *)a, *(const double *)b);
}

double median_of(double *values, size_t count)
{
	qsort(values, count, sizeof *values, compare_doubles);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double robust_deviation(double *values, size_t count)
{
	const double deviations_per_mad = 1.4826; // in a normal distribution
	double median = median_of(values, count);
	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - median);
	return deviations_per_mad * median_of(values, count);
}
