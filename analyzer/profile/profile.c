#include "profile/profile.h"

#include "base/text.h"

void profile_fini(struct profile *profile)
{
	interner_fini(&profile->strings);
	free(profile->modules.items);
	free(profile->functions.items);
	free(profile->frames.items);
	free(profile->units.items);
	free(profile->lambdas.items);
	free(profile->events.items);
	free(profile->event_totals.items);
	string_list_fini(&profile->settings);
	string_list_fini(&profile->disassembly_failures);
	warning_list_fini(&profile->warnings);
	free(profile->counting.frames.items);
	free(profile->counting.loops.items);
	warning_list_fini(&profile->counting.warnings);
}

const char *profile_module_name(const struct profile_module *module)
{
	return module->kind == MODULE_BINARY ? NAME_BINARY : base_name(module->path);
}

const struct profile_module *profile_binary(const struct profile *profile)
{
	ARRAY_EACH(module, &profile->modules)
		if (module->kind == MODULE_BINARY)
			return module;
	return NULL;
}

const struct profile_frame *profile_outermost_frame(const struct profile *profile,
						    const struct profile_frame *frame)
{
	while (frame->outer != NONE)
		frame = &profile->frames.items[frame->outer];
	return frame;
}

const struct profile_function *profile_outermost(const struct profile *profile, uint32_t frame)
{
	return &profile->functions.items
			[profile_outermost_frame(profile, &profile->frames.items[frame])->function];
}

struct code_name profile_code_name(const struct profile *profile,
				   const struct profile_function *function)
{
	return (struct code_name){base_name(profile->modules.items[function->module].path),
				  function->name, function->aliases};
}

double profile_total_ns(const struct profile *profile)
{
	double total_ns = 0;
	ARRAY_EACH(frame, &profile->frames)
		total_ns += (double)frame->self_ns;
	return total_ns;
}

const char *profile_producer(const struct profile *profile, const struct profile_function *function)
{
	ARRAY_EACH(unit, &profile->units)
		if (unit->module == function->module && unit->path == function->unit)
			return unit->producer;
	return NULL;
}
