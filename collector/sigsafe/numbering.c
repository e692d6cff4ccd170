#include "sigsafe/numbering.h"

#include "sigsafe/hash.h"

#include <string.h>

#define LEAST_SLOTS 1024

static uint16_t *slot_for(struct numbering *numbering, uint64_t key)
{
	uint32_t slot = hash_slot(key, numbering->slot_count);
	while (numbering->slots[slot] && numbering->keys[numbering->slots[slot] - 1] != key)
		slot = (slot + 1) & (numbering->slot_count - 1);
	return &numbering->slots[slot];
}

/** Keys that were spread over all the slots from the start would cost a page fault each. */
static void grow(struct numbering *numbering)
{
	memset(numbering->slots, 0, numbering->slot_count * sizeof *numbering->slots);
	numbering->slot_count = numbering->slot_count ? 2 * numbering->slot_count : LEAST_SLOTS;
	for (uint32_t number = 0; number < numbering->count; number++)
		*slot_for(numbering, numbering->keys[number]) = (uint16_t)(number + 1);
}

uint16_t numbering_add(struct numbering *numbering, uint64_t key)
{
	if (2 * numbering->count == numbering->slot_count)
		grow(numbering);
	uint16_t *slot = slot_for(numbering, key);
	if (!*slot) {
		numbering->keys[numbering->count++] = key;
		*slot = (uint16_t)numbering->count;
	}
	return (uint16_t)(*slot - 1);
}

void numbering_restart(struct numbering *numbering)
{
	memset(numbering->slots, 0, numbering->slot_count * sizeof *numbering->slots);
	numbering->base += numbering->written;
	numbering->count = numbering->written = 0;
}
