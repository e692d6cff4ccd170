#include "sweep/definitions.h"

#include "base/digest.h"
#include "base/text.h"

#include <inttypes.h>

static stored_variable_list list_variables(const variable_list *variables)
{
	stored_variable_list list = {0};
	ARRAY_EACH(variable, variables)
		ARRAY_PUSH(&list, (struct stored_variable){variable->name, variable->value});
	return list;
}

struct build_definition definition_of_build(const struct plan *plan, uint32_t build,
					    const char *folder)
{
	const struct plan_build *planned = &plan->builds.items[build];
	return (struct build_definition){
		.folder = folder,
		.setup = planned->scripts.setup,
		.build = planned->scripts.build,
		.variables = list_variables(&planned->variables),
	};
}

struct repeat_definition definition_of_repeat(const struct plan *plan, uint32_t variant,
					      const char *build_id)
{
	const struct plan_variant *planned = &plan->variants.items[variant];
	struct repeat_definition definition = {
		.build_id = build_id,
		.run = plan->builds.items[planned->build].scripts.run,
		.takes_turns = plan->takes_turns,
		.variables = list_variables(&planned->variables),
	};
	ARRAY_EACH(option, &plan->record_options)
		ARRAY_PUSH(&definition.record_options, *option);
	return definition;
}

bool definition_is_read_by_runtimes(const char *name)
{
	return starts_with_any(name, "OMP_ GOMP_ KMP_ OMPI_MCA_ PRTE_MCA_ UCX_ FI_ MALLOC_ "
				     "GLIBC_TUNABLES OPENBLAS_NUM_ MKL_NUM_ LD_PRELOAD "
				     "LD_LIBRARY_PATH LD_BIND_ GFORTRAN_");
}

/** Whether nothing suggests that @build's commands read the variable @name. */
static bool is_for_runs(const struct plan_build *build, const char *name)
{
	if (script_mentions(build->scripts.build, name) ||
	    (build->scripts.setup && script_mentions(build->scripts.setup, name)))
		return false;
	return definition_is_read_by_runtimes(name) || script_mentions(build->scripts.run, name);
}

void definition_add_recipe(struct stored_repeat *repeat, const struct plan_build *build)
{
	const struct scripts *scripts = &build->scripts;
	if (!scripts->build)
		return;
	AUTO_BUFFER struct buffer recipe = {0};
	ARRAY_EACH(variable, &build->variables)
		if (!is_for_runs(build, variable->name))
			buffer_format(&recipe, "%s=%s\n", variable->name, variable->value);
	buffer_format(&recipe, "%s\n%s", scripts->setup ? scripts->setup : "", scripts->build);
	repeat->recipe = intern(&repeat->strings, recipe.bytes);
	repeat->runs_from_build_dir =
		script_mentions(scripts->run, "BUILD_DIR") ||
		(scripts->setup && script_mentions(scripts->setup, "BUILD_DIR"));
}

uint64_t definition_variable_digest(const struct variable *variable)
{
	return digest_text(digest_text(0, variable->name), variable->value);
}

char *definition_code_key(const struct plan *plan, uint32_t index, const char *build_key)
{
	const struct plan_variant *variant = &plan->variants.items[index];
	const struct plan_build *build = &plan->builds.items[variant->build];
	if (!build->scripts.build || !build_key || !*build_key)
		return NULL;
	uint64_t digest = digest_text(digest_text(0, build_key), build->scripts.setup);
	digest = digest_text(digest, build->scripts.run);
	if (script_mentions(build->scripts.run, "SWEEP_VARIANT"))
		digest = digest_text(digest, variant->name);
	// `run` may have been edited since the build, and so may use more of the build's variables.
	for (uint32_t i = 0; i < variant->variables.count; i++)
		if (i >= build->variables.count ||
		    script_mentions(build->scripts.run, variant->variables.items[i].name))
			digest += definition_variable_digest(&variant->variables.items[i]);
	return xformat("%016" PRIx64, digest);
}
