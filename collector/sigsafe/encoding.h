// The parts that chunks are made of. Each put_ function returns the byte after what it wrote.
#pragma once

#include "raw_format.h"

#include <string.h>

static inline uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size)
{
	out = raw_put_number(out, size);
	memcpy(out, bytes, size);
	return out + size;
}

static inline uint8_t *put_pair_of_bytes(uint8_t *out, uint16_t value)
{
	out[0] = (uint8_t)value;
	out[1] = (uint8_t)(value >> 8);
	return out + 2;
}

static inline uint8_t *put_location(uint8_t *out, uint64_t location)
{
	out = raw_put_number(out, raw_location_module(location));
	return raw_put_number(out, raw_location_address(location));
}

static inline uint8_t *chunk_payload(uint8_t *chunk)
{
	return chunk + sizeof(struct raw_chunk_header);
}

/** Fill in the header of the @chunk whose payload stops at @end. Returns the chunk's size. */
static inline size_t chunk_seal(uint8_t *chunk, const uint8_t *end, enum raw_chunk_type type,
				uint64_t time_ns)
{
	struct raw_chunk_header header = {
		.magic = RAW_MAGIC,
		.version = RAW_VERSION,
		.type = (uint16_t)type,
		.payload_size = (uint32_t)(end - chunk_payload(chunk)),
		.time_ns = time_ns,
	};
	size_t size = (size_t)(end - chunk);
	memcpy(chunk, &header, sizeof header);
	header.checksum = raw_checksum(chunk + RAW_CHECKSUM_START, size - RAW_CHECKSUM_START);
	memcpy(chunk, &header, RAW_CHECKSUM_START);
	return size;
}
