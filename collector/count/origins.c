#include "count/counter.h"

static void set_from_copy(uint32_t module, uint64_t offset, struct origin *origin)
{
	const struct count_array *array = &plan->modules[module].origins;
	const struct count_origin *origins = PLAN_ARRAY(*array);
	uint64_t low = 0;
	for (uint64_t high = array->count; high - low > 1;) {
		uint64_t middle = low + (high - low) / 2;
		if (origins[middle].offset <= offset)
			low = middle;
		else
			high = middle;
	}
	*origin = (struct origin){.module = module,
				  .address = installed[module].bias + origins[low].address,
				  .stack_bytes = origins[low].stack_bytes,
				  .is_ours = true,
				  .is_added = origins[low].is_added};
}

/** The relay at @address of @module, or NULL. */
static const struct count_patch *find_relay(const struct count_module *module, uint64_t address)
{
	const struct count_patch *patches = PLAN_ARRAY(module->patches);
	uint64_t low = 0;
	for (uint64_t high = module->patches.count; low < high;) {
		uint64_t middle = low + (high - low) / 2;
		if (patches[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < module->patches.count && patches[low].address == address &&
			       patches[low].kind == COUNT_PATCH_RELAY
		       ? &patches[low]
		       : NULL;
}

/** The pun of module @index whose stub lies at @pc, or NULL. */
static const struct count_pun *find_stub(uint32_t index, uintptr_t pc)
{
	const struct count_module *module = &plan->modules[index];
	const struct installed *own = &installed[index];
	const uint64_t *pages = PLAN_ARRAY(module->stub_pages);
	if (!own->has_stub_page)
		return NULL;
	uint32_t page = 0;
	while (page < module->stub_pages.count && pc - own->bias - pages[page] >= COUNT_STUB_PAGE)
		page++;
	if (page == module->stub_pages.count || !own->has_stub_page[page])
		return NULL;
	const struct count_pun *pun = PLAN_ARRAY(module->puns);
	for (uint64_t i = 0; i < module->puns.count; i++, pun++)
		if (pun->stub_page == page && pun->stub_offset == pc % COUNT_STUB_PAGE)
			return pun;
	return NULL;
}

static bool find(uintptr_t pc, bool is_mapped, struct origin *origin)
{
	for (uint32_t index = 0; plan && index < plan->module_count; index++) {
		const struct count_module *module = &plan->modules[index];
		const struct installed *own = &installed[index];
		uintptr_t code = (uintptr_t)__atomic_load_n(&own->code, __ATOMIC_ACQUIRE);
		if (code && pc - code < module->code.count) {
			set_from_copy(index, pc - code, origin);
			return true;
		}
		if (!code || pc < own->start || pc >= own->end)
			continue;
		const struct count_patch *relay = find_relay(module, pc - own->bias);
		*origin = (struct origin){.module = index, .address = pc};
		// The module may have been unloaded, and another may lie in its place.
		if (relay && (!is_mapped || install_has_patch(own, relay)))
			set_from_copy(index, relay->target, origin);
		return true;
	}
	for (uint32_t index = 0; plan && index < plan->module_count; index++) {
		const struct count_pun *pun = installed[index].code ? find_stub(index, pc) : NULL;
		if (pun) {
			set_from_copy(index, pun->target, origin);
			return true;
		}
	}
	return false;
}

bool origin_find(uintptr_t pc, struct origin *origin)
{
	return find(pc, true, origin);
}

bool origin_of_sample(uintptr_t pc, struct origin *origin)
{
	return find(pc, false, origin);
}
