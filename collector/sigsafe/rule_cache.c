#include "sigsafe/rule_cache.h"

#include "sigsafe/hash.h"
#include "sigsafe/probe.h"

#define SETS 4096
#define WAYS 4

// A location is never reused for other code, so entries are only ever displaced, not invalidated.
static _Alignas(128) struct entry {
	_Atomic uint64_t location; // 0 while the rule is being written
	struct rule rule;
} cache[SETS][WAYS];

static bool look_up(struct entry *set, uint64_t location, struct rule *rule)
{
	for (struct entry *entry = set; entry < set + WAYS; entry++) {
		if (atomic_load_explicit(&entry->location, memory_order_acquire) != location)
			continue;
		*rule = entry->rule;
		atomic_thread_fence(memory_order_acquire);
		return atomic_load_explicit(&entry->location, memory_order_relaxed) == location;
	}
	return false;
}

static void store(struct entry *set, uint64_t location, const struct rule *rule)
{
	static unsigned turn;
	struct entry *entry = set;
	while (entry < set + WAYS && entry->location)
		entry++;
	if (entry == set + WAYS)
		entry = &set[turn++ % WAYS];
	entry->location = 0;
	atomic_thread_fence(memory_order_release);
	entry->rule = *rule;
	entry->location = location;
}

bool rule_cache_get(const struct module *module, uintptr_t address, uint64_t location,
		    struct rule *rule)
{
	struct entry *set = cache[hash_slot(location, SETS)];
	if (look_up(set, location, rule))
		return true;
	if (!probe_lock())
		return false;
	bool known = look_up(set, location, rule);
	if (!known && (known = probe_rule(module, address, rule)))
		store(set, location, rule);
	probe_unlock();
	return known;
}
