#include "compare/match/candidates.h"

void add_candidate(struct candidates *candidates, const struct entity *entity, bool needs_rule,
		   const char *key)
{
	uint32_t index = entity_index(candidates->entities, entity);
	ARRAY_PUSH(&candidates->list,
		   (struct candidate){.key = key,
				      .entity = index,
				      .run = entity->run,
				      .root = entity_root(candidates->entities, index),
				      .needs_rule = needs_rule});
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;
	return left->key != right->key ? ORDER(interned_key(left->key), interned_key(right->key))
				       : ORDER(left->run, right->run);
}

/**
 * Whether the candidates with one key may be joined: one needs the rule, and no run has two groups
 * among them. The groups are those from before this rule, so the order of the keys cannot matter.
 */
static bool may_join(const struct candidate *first, const struct candidate *end)
{
	bool needed = first->needs_rule;
	for (const struct candidate *candidate = first + 1; candidate < end; candidate++) {
		if (candidate->run == candidate[-1].run && candidate->root != candidate[-1].root)
			return false;
		needed |= candidate->needs_rule;
	}
	return needed;
}

void join_equal_keys(struct candidates *candidates, bool trusted)
{
	ARRAY_SORT(&candidates->list, compare_candidates);
	for (uint32_t start = 0, end; start < candidates->list.count; start = end) {
		const struct candidate *list = candidates->list.items;
		for (end = start + 1;
		     end < candidates->list.count && list[end].key == list[start].key;)
			end++;
		if (!trusted && !may_join(list + start, list + end))
			continue;
		for (uint32_t i = start + 1; i < end; i++)
			entities_join(candidates->entities, list[start].entity, list[i].entity);
	}
	candidates->list.count = 0;
}
