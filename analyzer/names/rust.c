#include "names/rust.h"

#include "base/text.h"
#include "names/cxx.h"
#include "names/demanglers.h"

#define HASH_DIGITS 16

/** The hash of a legacy symbol, _ZN...17hHASHE, or NULL. */
static const char *legacy_hash(const char *symbol)
{
	size_t length = strlen(symbol), tail = strlen("17h") + HASH_DIGITS + 1;
	const char *mark =
		length > tail && starts_with(symbol, "_ZN") ? symbol + length - tail : NULL;
	return mark && starts_with(mark, "17h") &&
			       strspn(mark + 3, "0123456789abcdef") == HASH_DIGITS
		       ? mark + 3
		       : NULL;
}

bool rust_is_symbol(const char *symbol)
{
	return legacy_hash(symbol) || starts_with(symbol, "_RN") || starts_with(symbol, "_RIN");
}

bool rust_name_parse(const char *symbol, struct interner *strings, struct source_name *out)
{
	char *plain = rust_is_symbol(symbol) ? demangle_rust(symbol) : NULL;
	if (!plain)
		return false;
	out->name = intern_owned(strings, plain);
	out->rust = true;
	const char *hash = legacy_hash(symbol);
	out->serial = hash ? intern_format(strings, "%.*s", HASH_DIGITS, hash) : NULL;
	return true;
}

char *rust_name_key(const char *name)
{
	struct buffer key = {0};
	// v0 puts the type of an inherent method in brackets, as both do for a trait's method.
	const char *closing = NULL;
	if (*name == '<' && (closing = cxx_skip_brackets(name))) {
		AUTO_FREE char *inside = xstrndup(name + 1, (size_t)(closing - name - 2));
		closing = cxx_find_outside_brackets(inside, " as ") ? NULL : closing - 1;
		name += closing != NULL;
	}
	for (const char *at = name, *end; *at; at = end) {
		bool has_arguments = starts_with(at, "::<") ||
				     (*at == '<' && at > name && is_identifier_char(at[-1]));
		if (has_arguments && (end = cxx_skip_brackets(strchr(at, '<'))))
			continue;
		if (starts_with(at, "{closure#") && (end = cxx_skip_brackets(at))) {
			buffer_add(&key, "{{closure}}");
			continue;
		}
		if (at != closing)
			buffer_add_char(&key, *at);
		end = at + 1;
	}
	return buffer_take(&key);
}
