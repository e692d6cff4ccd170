#include "sigsafe/text.h"

struct text text_begin(char *storage, size_t size)
{
	storage[0] = '\0';
	return (struct text){storage, 0, size};
}

void text_add(struct text *text, const char *string)
{
	while (*string && text->length + 1 < text->size)
		text->start[text->length++] = *string++;
	text->start[text->length] = '\0';
}

void text_add_number(struct text *text, uint64_t value, unsigned base, unsigned width)
{
	char digits[24];
	char *first = digits + sizeof digits - 1;
	*first = '\0';
	for (unsigned count = 0; value || count == 0 || count < width; count++, value /= base)
		*--first = "0123456789abcdef"[value % base];
	text_add(text, first);
}

uint64_t text_read_decimal(const char **string)
{
	uint64_t value = 0;
	for (; **string >= '0' && **string <= '9'; ++*string)
		value = value * 10 + (uint64_t)(**string - '0');
	return value;
}
