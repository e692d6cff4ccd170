#include "base/map.h"

void map_fini(struct map *map)
{
	free(map->slots);
	*map = (struct map){0};
}

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
	uint64_t hash = (key ^ key >> 29) * 0x9e3779b97f4a7c15ull;
	size_t index = hash >> (64 - __builtin_ctzll(map->capacity));
	while (map->slots[index].used && map->slots[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

uint32_t map_get(const struct map *map, uint64_t key)
{
	const struct map_slot *slot = map->capacity ? slot_for(map, key) : NULL;
	return slot && slot->used ? slot->value : NONE;
}

static void grow(struct map *map)
{
	struct map old = *map;
	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = xcalloc(map->capacity, sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].used)
			*slot_for(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

uint32_t *map_at(struct map *map, uint64_t key)
{
	if (3 * map->count >= 2 * map->capacity)
		grow(map);
	struct map_slot *slot = slot_for(map, key);
	if (!slot->used) {
		*slot = (struct map_slot){key, NONE, true};
		map->count++;
	}
	return &slot->value;
}
