#include "symbols/demangle.h"

#include "base/text.h"

// From the C++ ABI, and so from libstdc++.
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

char *demangle(const char *symbol)
{
	if (!starts_with(symbol, "_Z"))
		return xstrdup(symbol);
	// The demangler refuses some suffixes, such as Intel's "..0".
	AUTO_FREE char *stem = xstrndup(symbol, strcspn(symbol, ".@"));
	const char *suffix = symbol + strlen(stem);
	int status;
	AUTO_FREE char *plain = __cxa_demangle(stem, NULL, NULL, &status);
	if (!plain)
		return xstrdup(symbol);
	return *suffix == '.' ? xformat("%s [clone %s]", plain, suffix)
			      : xformat("%s%s", plain, suffix);
}
