// Small questions about strings, and making foreign ones safe to show.
#pragma once

#include "base/buffer.h"

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

/** Whether the first @length bytes of @word are one of the space-separated @words. */
bool is_one_of(const char *word, size_t length, const char *words);

/** Whether @string starts with one of the space-separated @prefixes. */
bool starts_with_any(const char *string, const char *prefixes);

/** Compare as strcmp() does. Either string may be NULL, which sorts first. */
int compare_optional(const char *a, const char *b);

size_t count_digits(const char *string);
bool is_identifier_char(char c);
const char *base_name(const char *path);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/** @string as valid UTF-8, with each other byte spelt \xNN. The caller frees it. */
char *valid_utf8(const char *string);

/** Like valid_utf8(), but control characters are spelt too, so the text cannot steer a terminal. */
char *printable(const char *string);

/** The columns that printable text takes, and how many bytes fit in @columns. Not thread-safe. */
size_t text_columns(const char *text);
size_t text_prefix_size(const char *text, size_t columns);

/** Add @word as a shell would need it typed. */
void buffer_add_shell_word(struct buffer *buffer, const char *word);
char *shell_word(const char *word);

/** The Levenshtein distance. */
size_t edit_distance(const char *a, const char *b);

/** The one of @candidates that @word is most likely a slip for, or NULL. */
const char *nearest_word(const char *word, const char *const *candidates, size_t count);
