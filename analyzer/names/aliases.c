#include "names/aliases.h"

#include "base/text.h"
#include "names/parse_symbol.h"
#include "names/regions.h"
#include "names/source_name.h"

#include <ctype.h>
#include <strings.h>

char *alias_key(const char *symbol)
{
	// The regions of one function have one source name, yet each is code of its own.
	if (region_parse(symbol, NULL))
		return xstrdup(symbol);
	AUTO_INTERNER struct interner strings = {0};
	const char *name = source_name_of(symbol, LANGUAGE_UNKNOWN, false, &strings).name;
	if (strchr(name, '('))
		return xstrdup(name);
	name += strspn(name, "_");
	name += strncasecmp(name, "pmpi_", strlen("pmpi_")) == 0;
	char *key = xstrdup(name);
	for (size_t length = strlen(key); length && key[length - 1] == '_';)
		key[--length] = '\0';
	for (char *c = key; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return key;
}

bool alias_may_be_folded(const char *symbol)
{
	return !is_one_of(symbol, strlen(symbol), "main MAIN__ frame_dummy") &&
	       !starts_with_any(symbol, "_GLOBAL__ _ZT") && !strstr(symbol, "master.") &&
	       !strstr(symbol, "@plt") && !strstr(symbol, ".part.");
}
