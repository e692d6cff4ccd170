#include "tune/starts.h"

#include "base/text.h"

const char *variables_get(const variable_list *variables, const char *name)
{
	ARRAY_EACH(variable, variables)
		if (strcmp(variable->name, name) == 0)
			return variable->value;
	return NULL;
}

static bool has_value(const struct plan_variant *variant, const struct variable *variable)
{
	return compare_optional(variables_get(&variant->variables, variable->name),
				variable->value) == 0;
}

/** Whether @other has each value of @own that chooses the work. */
static bool shares_work(const struct plan *plan, const struct plan_variant *own,
			const struct plan_variant *other)
{
	const struct node *run_matrix = plan_setting(plan, "run-matrix");
	const char *run = plan->builds.items[own->build].scripts.run;
	ARRAY_EACH(variable, &own->variables) {
		bool chooses_work = ends_with(variable->name, "_NUM_THREADS") ||
				    (run_matrix && node_get(run_matrix, variable->name) &&
				     script_mentions(run, variable->name));
		if (chooses_work && !has_value(other, variable))
			return false;
	}
	return true;
}

static bool have_one_workload(const struct plan *plan, const struct plan_variant *a,
			      const struct plan_variant *b)
{
	return a->problem == b->problem && shares_work(plan, a, b) && shares_work(plan, b, a);
}

void starts_init(struct starts *starts, const struct plan *plan)
{
	*starts = (struct starts){0};
	ARRAY_EACH(variant, &plan->variants) {
		bool is_known = have_one_workload(plan, variant, plan->variants.items);
		if (is_known && starts->list.count == MAX_STARTS)
			starts->left_out++;
		else if (is_known)
			ARRAY_PUSH(&starts->list, (struct start){.variant = variant});
		ARRAY_EACH(workload, &starts->workloads)
			is_known |= have_one_workload(plan, variant, *workload);
		if (!is_known)
			ARRAY_PUSH(&starts->workloads, variant);
	}
}

void starts_fini(struct starts *starts)
{
	ARRAY_EACH(start, &starts->list)
		compiler_notes_fini(&start->notes);
	free(starts->list.items);
	free(starts->workloads.items);
}

const struct plan_variant *starts_counterpart(const struct plan *plan,
					      const struct plan_variant *like,
					      const struct plan_variant *workload)
{
	const struct plan_variant *best = workload;
	uint32_t most = 0;
	ARRAY_EACH(variant, &plan->variants) {
		uint32_t shared = 1 + (variant->build == like->build);
		ARRAY_EACH(variable, &variant->variables)
			shared += has_value(like, variable);
		if (shared > most && have_one_workload(plan, variant, workload)) {
			best = variant;
			most = shared;
		}
	}
	return best;
}
