#include "names/demanglers.h"

#include <stddef.h>

char *demangle_constrained(const char *mangled)
{
	return NULL;
}
