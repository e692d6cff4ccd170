// A 64-bit digest that tells contents apart. It is stored in sweeps, so it must not change. It is
// no defence against someone who makes a collision on purpose.
#pragma once

#include <stdint.h>
#include <string.h>

/** Each step is a bijection of @digest: the finaliser of SplitMix64 (Steele et al., 2014). */
static inline uint64_t digest_number(uint64_t digest, uint64_t number)
{
	digest = (digest ^ number) + 0x9e3779b97f4a7c15u;
	digest = (digest ^ digest >> 30) * 0xbf58476d1ce4e5b9u;
	digest = (digest ^ digest >> 27) * 0x94d049bb133111ebu;
	return digest ^ digest >> 31;
}

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
	uint64_t word;
	size_t at = 0;
	for (; size - at >= sizeof word; at += sizeof word) {
		memcpy(&word, (const char *)bytes + at, sizeof word);
		digest = digest_number(digest, word);
	}
	word = 0;
	if (at < size)
		memcpy(&word, (const char *)bytes + at, size - at);
	return digest_number(digest_number(digest, word), size);
}

/** @text may be NULL, which counts as empty. */
static inline uint64_t digest_text(uint64_t digest, const char *text)
{
	return digest_bytes(digest, text, text ? strlen(text) : 0);
}
