#include "base/text.h"

#include <locale.h>
#include <wchar.h>

bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);
	return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

/** With a @length of SIZE_MAX, a word need only begin @string. */
static bool find_word(const char *string, size_t length, const char *words)
{
	// The words are so short that calls of libc's functions would take most of the time.
	while (*words) {
		size_t same = 0;
		while (words[same] && words[same] != ' ' && same < length &&
		       words[same] == string[same])
			same++;
		const char *end = words + same;
		if ((!*end || *end == ' ') && (length == SIZE_MAX || length == same))
			return true;
		while (*end && *end != ' ')
			end++;
		words = end + (*end == ' ');
	}
	return false;
}

bool is_one_of(const char *word, size_t length, const char *words)
{
	return find_word(word, length, words);
}

bool starts_with_any(const char *string, const char *prefixes)
{
	return find_word(string, SIZE_MAX, prefixes);
}

int compare_optional(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : ORDER(a != NULL, b != NULL);
}

size_t count_digits(const char *string)
{
	return strspn(string, "0123456789");
}

bool is_identifier_char(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

/** The size of the UTF-8 character at @text, or 0 if it is not one. */
static size_t decode(const char *text, uint32_t *code)
{
	const unsigned char *bytes = (const unsigned char *)text;
	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	size_t size = bytes[0] < 0xc0 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	*code &= 0xffu >> size;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code < smallest[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

static bool is_control(uint32_t code)
{
	bool direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || direction;
}

static char *escape(const char *string, bool controls)
{
	struct buffer out = {0};
	while (*string) {
		uint32_t code;
		size_t size = decode(string, &code);
		if (size && !(controls && is_control(code))) {
			buffer_add_bytes(&out, string, size);
			string += size;
		} else {
			buffer_format(&out, "\\x%02x", (unsigned char)*string++);
		}
	}
	return buffer_take(&out);
}

char *valid_utf8(const char *string)
{
	return escape(string, false);
}

char *printable(const char *string)
{
	return escape(string, true);
}

/** The width comes from a locale of our own, so the user's changes neither it nor any number. */
static size_t columns_of(uint32_t code)
{
	static _Thread_local locale_t utf8;
	if (code < 0x80)
		return 1;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t previous = uselocale(utf8);
	int width = wcwidth((wchar_t)code);
	uselocale(previous);
	return width < 0 ? 1 : (size_t)width;
}

/** Step over at most @limit columns. Returns the bytes. */
static size_t advance(const char *text, size_t limit, size_t *columns)
{
	size_t at = 0;
	for (*columns = 0; text[at];) {
		uint32_t code;
		size_t size = decode(text + at, &code);
		size_t width = size ? columns_of(code) : 1;
		if (*columns + width > limit)
			break;
		*columns += width;
		at += size ? size : 1;
	}
	return at;
}

size_t text_columns(const char *text)
{
	size_t columns;
	advance(text, SIZE_MAX, &columns);
	return columns;
}

size_t text_prefix_size(const char *text, size_t columns)
{
	size_t used;
	return advance(text, columns, &used);
}

void buffer_add_shell_word(struct buffer *buffer, const char *word)
{
	bool plain = *word != '\0';
	for (const char *c = word; *c; c++)
		plain &= (is_identifier_char(*c) && *c != '$') || strchr("-+=./:,@%", *c);
	if (plain) {
		buffer_add(buffer, word);
		return;
	}
	buffer_add_char(buffer, '\'');
	for (; *word; word++)
		if (*word == '\'')
			buffer_add(buffer, "'\\''");
		else
			buffer_add_char(buffer, *word);
	buffer_add_char(buffer, '\'');
}

char *shell_word(const char *word)
{
	struct buffer quoted = {0};
	buffer_add_shell_word(&quoted, word);
	return buffer_take(&quoted);
}

size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	AUTO_FREE size_t *row = xcalloc(length + 1, sizeof *row);
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= length; j++) {
			size_t best = diagonal + (*a != b[j - 1]);
			diagonal = row[j];
			size_t shorter = row[j] < row[j - 1] ? row[j] : row[j - 1];
			row[j] = shorter + 1 < best ? shorter + 1 : best;
		}
	}
	return row[length];
}

const char *nearest_word(const char *word, const char *const *candidates, size_t count)
{
	const char *nearest = NULL;
	size_t limit = strlen(word) > 3 ? 3 : 2;
	for (size_t i = 0; i < count; i++) {
		size_t distance = edit_distance(word, candidates[i]);
		if (distance < limit) {
			limit = distance;
			nearest = candidates[i];
		}
	}
	return nearest;
}
