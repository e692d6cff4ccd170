#include "base/wire.h"

#include "raw_format.h"

void wire_put_number(struct buffer *out, uint64_t value)
{
	uint8_t bytes[10];
	if (out->length + sizeof bytes >= out->capacity) {
		buffer_add_bytes(out, bytes, (size_t)(raw_put_number(bytes, value) - bytes));
		return;
	}
	uint8_t *end = raw_put_number((uint8_t *)out->bytes + out->length, value);
	*end = '\0';
	out->length = (size_t)(end - (uint8_t *)out->bytes);
}

void wire_put_bytes(struct buffer *out, const void *bytes, size_t size)
{
	wire_put_number(out, size);
	if (size)
		buffer_add_bytes(out, bytes, size);
}

void wire_put_text(struct buffer *out, const char *text)
{
	wire_put_bytes(out, text, strlen(text));
}

const char *wire_text(struct cursor *in, struct interner *strings)
{
	struct cursor bytes = cursor_bytes(in);
	return intern_owned(strings, xstrndup((const char *)bytes.at, bytes.left));
}

void wire_take(struct cursor *in, void *value, size_t size)
{
	struct cursor bytes = cursor_bytes(in);
	in->failed |= bytes.left != size;
	if (in->failed)
		memset(value, 0, size);
	else
		memcpy(value, bytes.at, size);
}
