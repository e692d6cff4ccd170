#include "measures/builds.h"

#include "measures/run_metrics.h"

struct build build_of(const struct profile *profile)
{
	AUTO_MAP struct map sampled = {0};
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		const struct profile_function *outermost = profile_outermost(profile, frame);
		if (profile->frames.items[frame].self_ns && outermost->unit &&
		    frame_category(profile, frame) == CATEGORY_APPLICATION)
			*map_at(&sampled, interned_key(outermost->unit)) = true;
	}
	struct build build = {0};
	ARRAY_EACH(unit, &profile->units)
		if (unit->producer && map_get(&sampled, interned_key(unit->path)) != NONE)
			build_add_producer(&build, unit->producer);
	const struct profile_module *binary = profile_binary(profile);
	if (binary && binary->comment)
		build_add_comment(&build, binary->comment);
	return build;
}

bool build_has_flag(const struct build *build, const char *flag)
{
	ARRAY_EACH(own, &build->flags)
		if (strcmp(*own, flag) == 0)
			return true;
	return false;
}
