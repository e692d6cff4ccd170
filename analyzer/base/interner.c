#include "base/interner.h"

#include "base/buffer.h"

void interner_fini(struct interner *interner)
{
	string_list_fini(&interner->strings);
	map_fini(&interner->by_hash);
}

/** The key under which @string is, or belongs. Strings whose hashes collide take the next. */
static uint64_t key_of(const struct interner *interner, const char *string)
{
	// The hash takes eight bytes a step, since the names of templates run to kilobytes.
	size_t length = strlen(string);
	uint64_t key = length;
	for (size_t done = 0; done < length; done += sizeof key) {
		uint64_t word = 0;
		// The last word may overlap the one before. A copy of a fixed size needs no call.
		if (length >= sizeof word)
			memcpy(&word,
			       string + (length - done < sizeof word ? length - sizeof word : done),
			       sizeof word);
		for (size_t i = 0; length < sizeof word && i < length; i++)
			word = word << 8 | (uint8_t)string[i];
		key = (key ^ word) * 0x9e3779b97f4a7c15ull;
		key ^= key >> 29;
	}
	for (;; key++) {
		uint32_t number = map_get(&interner->by_hash, key);
		if (number == NONE || strcmp(interner->strings.items[number], string) == 0)
			return key;
	}
}

uint32_t interner_number(struct interner *interner, const char *string)
{
	uint32_t *number = map_at(&interner->by_hash, key_of(interner, string));
	if (*number == NONE)
		*number = ARRAY_PUSH(&interner->strings, xstrdup(string));
	return *number;
}

uint32_t interner_find(const struct interner *interner, const char *string)
{
	return map_get(&interner->by_hash, key_of(interner, string));
}

const char *intern(struct interner *interner, const char *string)
{
	if (!string)
		return NULL;
	uint32_t number = interner_number(interner, string);
	return interner->strings.items[number];
}

const char *intern_owned(struct interner *interner, char *string)
{
	const char *interned = intern(interner, string);
	free(string);
	return interned;
}

const char *intern_format(struct interner *interner, const char *format, ...)
{
	struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vformat(&text, format, arguments);
	va_end(arguments);
	return intern_owned(interner, buffer_take(&text));
}
