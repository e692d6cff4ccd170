#include "names/parts.h"

#include "base/text.h"

/** The text after the offset at @at, such as hn16_ or v0_n24_; or NULL. */
static const char *after_offset(const char *at)
{
	int numbers = *at == 'h' ? 1 : *at == 'v' ? 2 : 0;
	if (!numbers)
		return NULL;
	for (at++; numbers--; at++) {
		at += *at == 'n';
		at += count_digits(at);
		if (*at != '_')
			return NULL;
	}
	return at;
}

static char *thunk_owner(const char *symbol)
{
	static const char *const demangled[] = {"non-virtual thunk to ", "virtual thunk to ",
						"covariant return thunk to "};
	for (size_t i = 0; i < COUNT_OF(demangled); i++)
		if (starts_with(symbol, demangled[i]))
			return xstrdup(symbol + strlen(demangled[i]));
	if (!starts_with(symbol, "_ZT"))
		return NULL;
	bool is_covariant = symbol[3] == 'c';
	const char *rest = after_offset(symbol + 3 + is_covariant);
	rest = rest && is_covariant ? after_offset(rest) : rest;
	return rest ? xformat("_Z%s", rest) : NULL;
}

/** The vector function ABI: _ZGV, a letter for the instruction set, M or N, the lanes, and so on.
 */
static char *simd_owner(const char *symbol)
{
	if (!starts_with(symbol, "_ZGV") || !symbol[4] || !symbol[5] || !strchr("MN", symbol[5]) ||
	    !(count_digits(symbol + 6) || symbol[6] == 'x'))
		return NULL;
	const char *end = strchr(symbol + 6, '_');
	return end && end[1] ? xstrdup(end + 1) : NULL;
}

/** gcc names a coroutine's parts after its frame, a type called SYMBOL.Frame. */
static char *coroutine_owner(const char *symbol)
{
	const char *mark = starts_with(symbol, "_Z") ? strstr(symbol, ".Frame") : NULL;
	if (!mark)
		return NULL;
	const char *end = mark + strlen(".Frame");
	// The type's name follows its length, which may follow the digits of something else.
	for (const char *digits = symbol; digits < mark; digits++) {
		const char *name = digits + count_digits(digits);
		if (name > digits && name < mark &&
		    strtoul(digits, NULL, 10) == (size_t)(end - name))
			return xformat("%.*s%s", (int)(mark - name), name, end + strcspn(end, "."));
	}
	return NULL;
}

/** gfortran moves a procedure that has ENTRY statements into master.N.NAME. */
static char *entry_owner(const char *symbol)
{
	const char *mark = strstr(symbol, "master.");
	bool in_module = mark && mark > symbol && starts_with(mark - 1, "_master.") &&
			 starts_with(symbol, "__") && strstr(symbol, "_MOD_");
	if (mark != symbol && !in_module)
		return NULL;
	const char *number = mark + strlen("master."), *name = number + count_digits(number) + 1;
	if (!count_digits(number) || name[-1] != '.' || !*name)
		return NULL;
	return xformat("%.*s%s", (int)(mark - symbol), symbol, name);
}

bool part_is_entry_body(const char *symbol)
{
	AUTO_FREE char *owner = entry_owner(symbol);
	return owner || strstr(symbol, "::master.");
}

char *part_owner(const char *symbol)
{
	char *(*const kinds[])(const char *) = {thunk_owner, simd_owner, coroutine_owner,
						entry_owner};
	char *owner = NULL;
	for (size_t i = 0; i < COUNT_OF(kinds) && !owner; i++)
		owner = kinds[i](symbol);
	return owner;
}
