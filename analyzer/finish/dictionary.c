#include "finish/dictionary.h"

#include "base/wire.h"

void dictionary_pack(const struct dictionary *dictionary, struct buffer *out)
{
	// Each part's size is a multiple of 8, which keeps the next aligned.
	const struct dictionary_sizes *sizes = &dictionary->sizes;
	buffer_add_bytes(out, sizes, sizeof *sizes);
	if (sizes->slots)
		buffer_add_bytes(out, dictionary->addresses.slots,
				 sizes->slots * sizeof(struct map_slot));
	buffer_add_bytes(out, dictionary->meanings, sizes->addresses * sizeof(struct meaning));
	ARRAY_EACH(key, &dictionary->keys.strings)
		wire_put_text(out, *key);
}

void dictionary_init(struct dictionary *dictionary, const struct buffer *packed)
{
	const struct dictionary_sizes *sizes = (const void *)packed->bytes;
	struct map_slot *slots = (void *)(sizes + 1);
	const struct meaning *meanings = (const void *)(slots + sizes->slots);
	*dictionary = (struct dictionary){.sizes = *sizes,
					  .addresses = {.slots = slots, .capacity = sizes->slots},
					  .meanings = meanings};

	struct cursor keys = {.at = (const uint8_t *)(meanings + sizes->addresses)};
	keys.left = packed->length - (size_t)(keys.at - (const uint8_t *)packed->bytes);
	while (keys.left)
		wire_text(&keys, &dictionary->keys);
}

void dictionary_fini(struct dictionary *dictionary)
{
	interner_fini(&dictionary->keys);
}
