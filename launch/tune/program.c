#include "tune/program.h"

#include "base/text.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "findings/findings.h"
#include "job/variants.h"

#include <math.h>

// What takes a smaller share of the time could gain too little to be measured.
#define LEAST_SHARE 0.02

#define PAGE_FAULT_S 1e-6 // A fault and the clearing of its page take about this long.

// The second-level TLB of current processors covers about this much in small pages.
#define LARGE_DATA_BYTES (8 << 20)

static unsigned processor_traits(const char *vectors)
{
	static const struct {
		const char *vectors;
		unsigned traits;
	} kinds[] = {{"sse", ON_X86},
		     {"avx2", ON_X86 | ON_AVX},
		     {"avx512", ON_X86 | ON_AVX | ON_AVX512},
		     {"neon", ON_ARM},
		     {"sve", ON_ARM | ON_SVE}};
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (compare_optional(vectors, kinds[i].vectors) == 0)
			return kinds[i].traits;
	return 0;
}

/** Code that could not be disassembled may have arithmetic too. */
static bool has_arithmetic(const struct measures *measures)
{
	struct mix mix = {0};
	ARRAY_EACH(code, &measures->code.all)
		mix_add(&mix, &code->cells[0].mix, 1);
	return mix_arithmetic_ns(&mix) >= LEAST_SHARE * mix.ns[MIX_ALL];
}

static unsigned profile_traits(const struct measures *measures)
{
	const struct profile_summary *summary = table_summary(measures->table, 0);
	double least_s = LEAST_SHARE * measures->table->outcomes[0].time_sum_s;
	double faults_s =
		summary->page_faults == UNKNOWN || !summary->width
			? INFINITY
			: PAGE_FAULT_S * (double)summary->page_faults / (double)summary->width;
	unsigned traits = processor_traits(summary->vectors);
	if (measures_category_s(measures, 0, CATEGORY_MATH) > least_s)
		traits |= HAS_MATHS_CALLS | HAS_ARITHMETIC;
	if (measures_category_s(measures, 0, CATEGORY_APPLICATION) > least_s ||
	    traits & HAS_MATHS_CALLS)
		traits |= HAS_OWN_CODE;
	if (has_arithmetic(measures))
		traits |= HAS_ARITHMETIC;
	if (measures_category_s(measures, 0, CATEGORY_MEMORY) + faults_s > least_s)
		traits |= HAS_ALLOCATION;
	if (summary->peak_memory_bytes >= LARGE_DATA_BYTES)
		traits |= HAS_LARGE_DATA;
	if (summary->ranks > 1 || measures_category_s(measures, 0, CATEGORY_MPI) > 0)
		traits |= HAS_MPI;
	return traits;
}

static bool runs_from(const struct profile *profile, const char *build_dir)
{
	AUTO_FREE char *real = realpath(build_dir, NULL);
	ARRAY_EACH(module, &profile->modules)
		if (real && starts_with(module->path, real))
			return true;
	return false;
}

static bool has_openmp(const struct measures *measures, const struct compiler_notes *notes)
{
	const struct profile_summary *summary = table_summary(measures->table, 0);
	bool is_on = measures_category_s(measures, 0, CATEGORY_OPENMP) > 0;
	ARRAY_EACH(source, &notes->sources)
		is_on |= strstr(source->flags, "openmp") != NULL;
	return is_on && summary->workers > summary->ranks;
}

struct error *program_init(struct program *program, const char *folder, const char *build_dir,
			   const struct compiler_notes *notes)
{
	*program = (struct program){0};
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	AUTO_FREE char *argument = xformat("baseline=%s", folder);
	TRY(variants_add(&variants, argument));
	AUTO(table_fini) struct table table = {0};
	TRY(table_init(&table, &variants, 0, &(struct match_options){0}));
	AUTO(measures_fini) struct measures measures = {0};
	TRY(measures_load(&measures, &table));

	const struct profile *profile = &variant_run(&variants, 0)->profile;
	program->ranks = profile->summary.ranks;
	program->workers = profile->summary.workers;
	program->runs_its_build = runs_from(profile, build_dir);
	program->traits =
		profile_traits(&measures) | (has_openmp(&measures, notes) ? HAS_OPENMP : 0);
	if (!program->runs_its_build || !notes->sources.count)
		program->traits &= ~(unsigned)HAS_OWN_CODE;
	if (notes->sources.count > 1)
		program->traits |= HAS_SEVERAL_SOURCES;

	AUTO(finding_list_fini) finding_list findings = {0};
	findings_find(&findings, &measures);
	ARRAY_EACH(finding, &findings) {
		if (!finding->remedy.flags && !finding->remedy.variables)
			continue;
		ARRAY_PUSH(&program->findings, (struct finding){.text = TAKE(finding->text),
								.remedy = finding->remedy});
		finding->remedy = (struct remedy){0};
	}
	return NULL;
}

void program_fini(struct program *program)
{
	finding_list_fini(&program->findings);
}
