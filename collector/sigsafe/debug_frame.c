#include "sigsafe/debug_frame.h"

#include <string.h>

#define BLOCK_BYTES 4096

/** The part of an entry after its length and its first field. */
struct entry {
	const uint8_t *at;
	const uint8_t *end;
	bool is_cie;
	uint64_t cie_offset; // of an FDE
	uint64_t start;      // 0 for a CIE, and for a function that the linker dropped
	uint64_t size;
};

static bool take(struct entry *entry, void *value, size_t size)
{
	if ((size_t)(entry->end - entry->at) < size)
		return false;
	memcpy(value, entry->at, size);
	entry->at += size;
	return true;
}

static bool read_entry(const struct debug_frame *frame, uint64_t offset, struct entry *entry)
{
	if (offset >= frame->size)
		return false;
	*entry = (struct entry){.at = frame->bytes + offset, .end = frame->bytes + frame->size};
	uint64_t length = 0;
	if (!take(entry, &length, 4))
		return false;
	bool is_64_bit = length == UINT32_MAX;
	if ((is_64_bit && !take(entry, &length, 8)) || length > (size_t)(entry->end - entry->at))
		return false;
	entry->end = entry->at + length;
	if (!take(entry, &entry->cie_offset, is_64_bit ? 8 : 4))
		return true; // The entry is padding.
	entry->is_cie = entry->cie_offset == (is_64_bit ? UINT64_MAX : UINT32_MAX);
	if (!entry->is_cie && !(take(entry, &entry->start, 8) && take(entry, &entry->size, 8) &&
				entry->start + entry->size > entry->start))
		entry->start = 0;
	return true;
}

size_t debug_frame_most_blocks(size_t size)
{
	return size / BLOCK_BYTES + 1;
}

void debug_frame_index(struct debug_frame *frame)
{
	frame->block_count = 0;
	struct debug_frame_block *block = NULL;
	struct entry entry;
	for (size_t offset = 0; read_entry(frame, offset, &entry);
	     offset = (size_t)(entry.end - frame->bytes)) {
		if (!block || offset - block->offset >= BLOCK_BYTES) {
			block = &frame->blocks[frame->block_count++];
			*block = (struct debug_frame_block){offset, UINT64_MAX, 0};
		}
		if (entry.start && entry.start < block->low)
			block->low = entry.start;
		if (entry.start && entry.start + entry.size > block->high)
			block->high = entry.start + entry.size;
	}
}

static bool find_fde(const struct debug_frame *frame, uint64_t address, struct entry *fde)
{
	for (const struct debug_frame_block *block = frame->blocks;
	     block < frame->blocks + frame->block_count; block++) {
		if (address < block->low || address >= block->high)
			continue;
		for (size_t offset = block->offset;
		     offset - block->offset < BLOCK_BYTES && read_entry(frame, offset, fde);
		     offset = (size_t)(fde->end - frame->bytes))
			if (fde->start && address - fde->start < fde->size)
				return true;
	}
	return false;
}

/** Write an entry of @head and then the rest of @entry, padded to whole words. Returns its end. */
static uint8_t *put_entry(uint8_t *out, const void *head, size_t head_size,
			  const struct entry *entry)
{
	size_t rest = (size_t)(entry->end - entry->at);
	size_t size = (4 + head_size + rest + 7) & ~(size_t)7;
	uint32_t length = (uint32_t)size - 4;
	memset(out, 0, size); // 0 is DW_CFA_nop.
	memcpy(out, &length, 4);
	memcpy(out + 4, head, head_size);
	memcpy(out + 4 + head_size, entry->at, rest);
	return out + size;
}

bool debug_frame_find(const struct debug_frame *frame, uint64_t bias, uint64_t address,
		      struct respelt_entry *out)
{
	struct entry fde, cie;
	uint8_t version, augmentation,
		sizes[2] = {sizeof(uint64_t), 0}; // of addresses and segments
	if (!find_fde(frame, address - bias, &fde) || !read_entry(frame, fde.cie_offset, &cie) ||
	    !cie.is_cie || !take(&cie, &version, 1) || !take(&cie, &augmentation, 1) ||
	    augmentation || (version >= 4 && !take(&cie, sizes, sizeof sizes)) ||
	    sizes[0] != sizeof(uint64_t) || sizes[1])
		return false;
	const size_t most_overhead = 64;
	if ((size_t)(cie.end - cie.at) + (size_t)(fde.end - fde.at) + most_overhead >
	    sizeof out->bytes)
		return false;

	// A CIE starts with an id of 0, a version and an empty augmentation string.
	const uint8_t cie_head[] = {0, 0, 0, 0, version == 1 ? 1 : 3, 0};
	uint8_t *next = put_entry(out->bytes, cie_head, sizeof cie_head, &cie);
	out->fde_offset = (uint32_t)(next - out->bytes);
	out->start = bias + fde.start;
	out->end = out->start + fde.size;
	struct __attribute__((packed)) {
		uint32_t distance_to_cie;
		uint64_t start, size;
	} fde_head = {out->fde_offset + 4, out->start, fde.size};
	put_entry(next, &fde_head, sizeof fde_head, &fde);
	return true;
}
