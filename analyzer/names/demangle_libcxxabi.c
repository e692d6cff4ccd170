// LLVM's demangler, for the names that GNU's cannot read. Its result is respelt in GNU's style, so
// that a function has one name whichever compiler built it.

#include "base/text.h"
#include "names/cxx.h"
#include "names/demanglers.h"

#define MAX_MANGLED_LENGTH 16384

char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

/** Respell "'lambda0'(int)" at @at as "{lambda(int)#2}". Returns its end, or NULL if it is none. */
static const char *respell_lambda(const char *at, struct buffer *out);

static void respell(const char *at, const char *end, struct buffer *out)
{
	while (at < end) {
		const char *after = respell_lambda(at, out);
		if (after) {
			at = after;
			continue;
		}
		size_t length = cxx_operator_length(at);
		if (*at == '>' && out->length && out->bytes[out->length - 1] == '>')
			buffer_add_char(out, ' ');
		buffer_add_bytes(out, at, length ? length : 1);
		at += length ? length : 1;
	}
}

static const char *respell_lambda(const char *at, struct buffer *out)
{
	if (!starts_with(at, "'lambda"))
		return NULL;
	const char *digits = at + strlen("'lambda"), *open = digits + count_digits(digits) + 1;
	const char *end = starts_with(open - 1, "'(") ? cxx_skip_brackets(open) : NULL;
	if (!end)
		return NULL;
	buffer_add(out, "{lambda");
	respell(open, end, out);
	buffer_format(out, "#%lu}", count_digits(digits) ? strtoul(digits, NULL, 10) + 2 : 1);
	return end;
}

char *demangle_constrained(const char *mangled)
{
	int status;
	AUTO_FREE char *plain = strlen(mangled) <= MAX_MANGLED_LENGTH
					? __cxa_demangle(mangled, NULL, NULL, &status)
					: NULL;
	if (!plain)
		return NULL;
	// gcc up to version 13 leaves a function's constraints out of its symbol.
	const char *constraint = cxx_find_outside_brackets(plain, " requires ");
	struct buffer out = {0};
	respell(plain, constraint ? constraint : plain + strlen(plain), &out);
	return buffer_take(&out);
}
