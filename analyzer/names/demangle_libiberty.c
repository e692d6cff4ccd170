#include "names/demanglers.h"

#include <libiberty/demangle.h>
#include <string.h>

// libiberty's demangler uses stack space in proportion to the length of the name.
#define MAX_MANGLED_LENGTH 16384

char *demangle_exactly(const char *mangled)
{
	if (strlen(mangled) > MAX_MANGLED_LENGTH)
		return NULL;
	return cplus_demangle_v3(mangled, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT);
}

char *demangle_rust(const char *mangled)
{
	return strlen(mangled) <= MAX_MANGLED_LENGTH ? rust_demangle(mangled, 0) : NULL;
}
