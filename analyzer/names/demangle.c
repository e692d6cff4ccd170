#include "names/demangle.h"

#include "base/text.h"
#include "names/demanglers.h"
#include "names/rust.h"

size_t symbol_stem_length(const char *symbol)
{
	// Rust's legacy names, and those of Fortran submodules, have dots of their own.
	const char *from = strstr(symbol, "_MOD_");
	for (const char *at = symbol; starts_with(symbol, "_ZN") && (at = strstr(at + 1, "17h"));)
		if (strspn(at + 3, "0123456789abcdef") == 16)
			from = at;
	from = from ? from : symbol + (*symbol == '.');
	return (size_t)(from - symbol) + strcspn(from, ".@");
}

char *demangle(const char *symbol)
{
	if (!starts_with_any(symbol, "_Z _R"))
		return xstrdup(symbol);
	// The demanglers refuse some suffixes, such as Intel's "..0".
	AUTO_FREE char *stem = xstrndup(symbol, symbol_stem_length(symbol));
	const char *suffix = symbol + strlen(stem);
	AUTO_FREE char *plain = rust_is_symbol(stem) ? demangle_rust(stem) : NULL;
	if (!plain && starts_with(stem, "_Z") && !(plain = demangle_exactly(stem)))
		plain = demangle_constrained(stem);
	if (!plain)
		return xstrdup(symbol);
	return *suffix == '.' ? xformat("%s [clone %s]", plain, suffix)
			      : xformat("%s%s", plain, suffix);
}
