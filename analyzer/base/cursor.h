// The one bounds-checked reader. A read past the end gives zeros and sets `failed`, which stays
// set, so a parser checks once when it is done.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool failed;
};

/** An unsigned LEB128 number, which must not exceed @limit. */
static inline uint64_t cursor_number(struct cursor *cursor, uint64_t limit)
{
	uint64_t value = 0;
	const size_t longest = cursor->left < 10 ? cursor->left : 10;
	for (size_t i = 0; i < longest; i++) {
		uint8_t byte = cursor->at[i];
		value |= (uint64_t)(byte & 0x7f) << 7 * i;
		if (byte & 0x80)
			continue;
		if (value > limit)
			break;
		cursor->at += i + 1;
		cursor->left -= i + 1;
		return value;
	}
	cursor->failed = true;
	cursor->left = 0;
	return 0;
}

/** A length, then that many bytes. */
static inline struct cursor cursor_bytes(struct cursor *cursor)
{
	size_t size = cursor_number(cursor, SIZE_MAX);
	if (size > cursor->left) {
		cursor->failed = true;
		size = cursor->left = 0;
	}
	struct cursor bytes = {cursor->at, size, false};
	cursor->at += size;
	cursor->left -= size;
	return bytes;
}
