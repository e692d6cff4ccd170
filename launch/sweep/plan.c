#include "sweep/plan.h"

const struct node *plan_setting(const struct plan *plan, const char *key)
{
	const struct node *node = node_get(plan->document.root, key);
	return node && !node->is_blank ? node : NULL;
}

struct error *plan_choose_baseline(struct plan *plan, const char *name)
{
	AUTO_ARRAY ARRAY(const char *) names = {0};
	ARRAY_EACH(variant, &plan->variants) {
		if (strcmp(variant->name, name) == 0) {
			struct plan_variant baseline = *variant;
			memmove(plan->variants.items + 1, plan->variants.items,
				names.count * sizeof baseline);
			plan->variants.items[0] = baseline;
			return NULL;
		}
		ARRAY_PUSH(&names, variant->name);
	}
	return error_suggest(error_new("the baseline, `%s`, is not among the variants", name), name,
			     names.items, names.count);
}

void plan_fini(struct plan *plan)
{
	ARRAY_EACH(build, &plan->builds)
		free(build->variables.items);
	ARRAY_EACH(variant, &plan->variants)
		free(variant->variables.items);
	free(plan->builds.items);
	free(plan->variants.items);
	string_list_fini(&plan->record_options);
	free(plan->joins.items);
	document_fini(&plan->document);
}
