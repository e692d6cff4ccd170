#include "base/map.h"

void map_fini(struct map *map)
{
	free(map->slots);
	*map = (struct map){0};
}

void map_clear(struct map *map)
{
	if (map->count)
		memset(map->slots, 0, map->capacity * sizeof *map->slots);
	map->count = 0;
}

static void grow(struct map *map)
{
	struct map old = *map;
	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = xcalloc(map->capacity, sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].used)
			*map_slot_for(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

uint32_t *map_at(struct map *map, uint64_t key)
{
	if (3 * map->count >= 2 * map->capacity)
		grow(map);
	struct map_slot *slot = map_slot_for(map, key);
	if (!slot->used) {
		*slot = (struct map_slot){key, NONE, true};
		map->count++;
	}
	return &slot->value;
}
