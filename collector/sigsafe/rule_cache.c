#include "sigsafe/rule_cache.h"

#include "sigsafe/hash.h"
#include "sigsafe/unwind_rules.h"

#define SETS 8192
#define ASSOCIATIVITY 4
#define CAPACITY 16384

// A location is never reused for other code, so entries are only ever displaced, not invalidated.
// They are filled in order, so that a program with little hot code keeps few pages resident.
static struct entry {
	_Atomic uint64_t location; // 0 while the rule is being written
	struct rule rule;
} entries[CAPACITY];

typedef _Atomic uint16_t
	cache_slot; // 1 + the index of an entry, which may since have been displaced

static cache_slot sets[SETS][ASSOCIATIVITY];

static bool look_up(cache_slot *set, uint64_t location, uint8_t granules, struct rule *rule)
{
	for (unsigned i = 0, number; i < ASSOCIATIVITY && (number = set[i]); i++) {
		struct entry *entry = &entries[number - 1];
		if (atomic_load_explicit(&entry->location, memory_order_acquire) != location)
			continue;
		*rule = entry->rule;
		if (rule->scalable && rule->granules != granules)
			continue;
		atomic_thread_fence(memory_order_acquire);
		return atomic_load_explicit(&entry->location, memory_order_relaxed) == location;
	}
	return false;
}

static void store(cache_slot *set, uint64_t location, const struct rule *rule)
{
	static unsigned stored;
	struct entry *entry = &entries[stored++ % CAPACITY];
	entry->location = 0;
	atomic_thread_fence(memory_order_release);
	entry->rule = *rule;
	entry->location = location;
	for (unsigned i = ASSOCIATIVITY - 1; i > 0; i--)
		set[i] = set[i - 1];
	set[0] = (uint16_t)(entry - entries + 1);
}

bool rule_cache_get(struct module *module, uintptr_t address, bool is_caller, uint8_t granules,
		    struct rule *rule)
{
	uint64_t location = module_locate(module, address);
	cache_slot *set = sets[hash_slot(location, SETS)];
	if (look_up(set, location, granules, rule))
		return true;
	if (!unwind_rules_lock())
		return false;
	bool known = look_up(set, location, granules, rule);
	if (!known && (known = unwind_rules_derive(module, address, is_caller, granules, rule)))
		store(set, location, rule);
	unwind_rules_unlock();
	return known;
}
