#include "stored_sweep/layout.h"

#include "base/system.h"
#include "base/text.h"
#include "profile/profile.h"

#define RUNNING_PREFIX ".running-"
#define FAILED_PREFIX "failed-"

// The baseline runs again for each variant that joins, so its numbers can pass the most repeats
// that a sweep file may ask for. This limit is 100 times that.
#define MAX_REPEAT_NUMBER 100000

const char *const post_run_names[POST_RUNS] = {
	[POST_RUN_CHECK] = "check",
	[POST_RUN_METRIC] = "metric",
};

char *stored_path(const char *folder, const char *name)
{
	return xformat("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

char *stored_build_dir(const char *root, const char *build)
{
	return xformat("%s/" STORED_BUILDS "/%s", root, build);
}

char *stored_build_log(const char *root, const char *build)
{
	return xformat("%s/" STORED_BUILD_LOGS "/%s.log", root, build);
}

char *stored_build_file(const char *root, const char *build)
{
	return xformat("%s/" STORED_BUILD_LOGS "/%s.json", root, build);
}

char *stored_build_training(const char *root, const char *build)
{
	AUTO_FREE char *name = xformat(STORED_BUILD_LOGS "/%s.training", build);
	return stored_path(root, name);
}

char *stored_build_notes(const char *root, const char *build)
{
	return xformat("%s/" STORED_BUILD_LOGS "/%s.sources", root, build);
}

char *stored_variant_folder(const char *root, const char *variant)
{
	return stored_path(root, variant);
}

char *stored_repeat_folder(const char *root, const char *variant, uint32_t number)
{
	AUTO_FREE char *folder = stored_variant_folder(root, variant);
	return xformat("%s/%u", folder, number);
}

uint32_t stored_repeat_number(const char *name)
{
	unsigned long number = strtoul(name, NULL, 10);
	return *name == '0' || name[count_digits(name)] || number > MAX_REPEAT_NUMBER
		       ? 0
		       : (uint32_t)number;
}

char *stored_new_attempt_folder(const char *root, const char *variant, uint32_t number)
{
	AUTO_FREE char *folder = stored_variant_folder(root, variant);
	AUTO_FREE char *label = number ? xformat("%u", number) : xstrdup("warm-up");
	return xformat("%s/" RUNNING_PREFIX "%s.%08x", folder, label, (unsigned)random_id());
}

char *stored_failed_folder(const char *attempt)
{
	const char *name = base_name(attempt);
	if (!starts_with(name, RUNNING_PREFIX))
		return NULL;
	const char *label = name + strlen(RUNNING_PREFIX);
	return xformat("%.*s" FAILED_PREFIX "%.*s", (int)(name - attempt), attempt,
		       (int)strcspn(label, "."), label);
}

uint32_t stored_failed_number(const char *name)
{
	if (!starts_with(name, FAILED_PREFIX))
		return NONE;
	const char *label = name + strlen(FAILED_PREFIX);
	uint32_t number = stored_repeat_number(label);
	return number || strcmp(label, "warm-up") == 0 ? number : NONE;
}

char *stored_post_run_output(const char *folder, enum post_run post_run)
{
	return xformat("%s/%s.out", folder, post_run_names[post_run]);
}

char *stored_post_run_log(const char *folder, enum post_run post_run)
{
	return xformat("%s/%s.log", folder, post_run_names[post_run]);
}

bool stored_name_is_reserved(const char *name)
{
	static const char *const names[] = {
		STORED_SWEEP_FILE, STORED_VARIANT_FILE, STORED_PAGE, STORED_LOCK,
		STORED_BUILD_LOGS, STORED_BUILDS,       RUN_PROFILE, "raw",
	};
	// Some file systems ignore the case of letters.
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcasecmp(name, names[i]) == 0)
			return true;
	return false;
}
