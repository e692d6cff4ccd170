// libstdc++ is everywhere, but its demangler gives up on names of more than 1024 bytes.

#include "names/demanglers.h"

#include <stddef.h>

char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

char *demangle_exactly(const char *mangled)
{
	int status;
	return __cxa_demangle(mangled, NULL, NULL, &status);
}

char *demangle_rust(const char *mangled)
{
	return NULL;
}
