// The recipes' raw codes against libpfm's, for each processor of this architecture that both know.

#include "cpus.h"
#include "unit.h"

#include <perfmon/pfmlib_perf_event.h>

/** The names of a recipe's terms. */
static const char *const *names_for(const struct cpu_model *model)
{
#define FP "FP_ARITH_INST_RETIRED:"
#define UP_TO_4                                                                                    \
	FP "SCALAR_DOUBLE:SCALAR_SINGLE", FP "128B_PACKED_DOUBLE",                                 \
		FP "128B_PACKED_SINGLE:256B_PACKED_DOUBLE"
	static const char *const avx2[] = {UP_TO_4, FP "256B_PACKED_SINGLE", NULL};
	static const char *const avx512[] = {UP_TO_4, FP "256B_PACKED_SINGLE:512B_PACKED_DOUBLE",
					     FP "512B_PACKED_SINGLE", NULL};
	static const char *const zen[] = {"RETIRED_SSE_AVX_FLOPS:ANY", NULL};
	static const char *const sve[] = {"FP_FIXED_OPS_SPEC", "FP_SCALE_OPS_SPEC", NULL};
	return starts_with(model->pmu, "arm")   ? sve
	       : starts_with(model->pmu, "amd") ? zen
	       : model->recipe == &recipe_avx2  ? avx2
						: avx512;
}

/** 0 if it is unknown. */
static uint64_t encode(const char *name)
{
	struct perf_event_attr attributes = {.size = sizeof attributes};
	pfm_perf_encode_arg_t argument = {.attr = &attributes, .size = sizeof argument};
	return pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument) ==
			       PFM_SUCCESS
		       ? attributes.config
		       : 0;
}

/** Some versions refuse to combine unit masks, so each is encoded by itself. */
static uint64_t encode_masks(const char *pmu, const char *name)
{
	AUTO_FREE char *copy = xstrdup(name);
	char *masks = copy;
	// Those forced earlier stay active.
	AUTO_FREE char *event = xformat("%s::%s", pmu, strsep(&masks, ":"));
	uint64_t code = masks ? 0 : encode(event);
	while (masks) {
		AUTO_FREE char *single = xformat("%s:%s", event, strsep(&masks, ":"));
		code |= encode(single);
	}
	return code;
}

static bool force(const char *name)
{
	setenv("LIBPFM_FORCE_PMU", name, true);
	pfm_terminate();
	pfm_initialize();
	for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
		pfm_pmu_info_t info = {.size = sizeof info};
		if (pfm_get_pmu_info((pfm_pmu_t)pmu, &info) == PFM_SUCCESS && info.is_present &&
		    strcmp(info.name, name) == 0)
			return true;
	}
	return false;
}

TEST(recipes_have_libpfms_codes)
{
	unsigned checked = 0;
	for (const struct cpu_model *model = cpu_models; model < cpu_models + CPU_MODELS; model++) {
		if (!model->recipe || !model->pmu || !force(model->pmu))
			continue;
		const char *const *names = names_for(model);
		if (!encode_masks(model->pmu, names[0])) {
			print_message("libpfm has no %s for %s\n", names[0], model->pmu);
			assert_true(starts_with(model->pmu, "arm"));
			continue;
		}
		size_t term = 0;
		for (; names[term]; term++)
			if (encode_masks(model->pmu, names[term]) !=
			    model->recipe->terms[term].code)
				fail_msg("%s on %s is %#llx", names[term], model->pmu,
					 (unsigned long long)encode_masks(model->pmu, names[term]));
		assert_true(term == RECIPE_MAX_TERMS || !model->recipe->terms[term].code);
		checked++;
	}
	pfm_terminate();
	print_message("%u models checked\n", checked);
	assert_true(checked > 0);
}

RUN_TESTS(CASE(recipes_have_libpfms_codes))
