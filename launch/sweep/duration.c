#include "sweep/duration.h"

#include "base/text.h"

#include <math.h>

static double unit_s(const char *unit, size_t length)
{
	return is_one_of(unit, length, "s sec second seconds")   ? 1
	       : is_one_of(unit, length, "ms")                   ? 1e-3
	       : is_one_of(unit, length, "m min minute minutes") ? 60
	       : is_one_of(unit, length, "h hour hours")         ? 3600
	       : is_one_of(unit, length, "d day days")           ? 86400
								 : NAN;
}

double duration_parse_s(const char *text)
{
	double total_s = 0;
	int colons = 0;
	for (const char *at = text; *at;) {
		char *end;
		double number = strtod(at, &end);
		if (end == at || !(count_digits(at) || *at == '.'))
			return NAN;
		if (strchr(text, ':')) {
			total_s = 60 * total_s + number;
			if (*end ? *end != ':' || !end[1] || ++colons > 2 : colons != 2)
				return NAN;
			at = end + !!*end;
			continue;
		}
		end += strspn(end, " ");
		size_t length = strcspn(end, " .0123456789");
		total_s += at == text && !*end ? number : number * unit_s(end, length);
		at = end + length + strspn(end + length, " ");
	}
	return total_s;
}
