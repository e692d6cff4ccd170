// From a compiler's symbol to the function's name in the source, by the name alone.
#pragma once

#include "names/source_name.h"

/** The source name of @symbol, which may be mangled or not. Strings are interned in @strings. */
struct source_name source_name_of(const char *symbol, enum language language, bool in_glibc,
				  struct interner *strings);

/**
 * The stem that @symbol shares with its clones and regions. With @by_lambdas, symbols that differ
 * only in their lambdas' numbers share it too. The caller frees it.
 */
char *symbol_family(const char *symbol, bool by_lambdas);
