#include "findings/remedies.h"

#include "base/text.h"
#include "names/producer.h"

/** The directive `omp simd` with @clause, and the flag that makes it count if that is off. */
static char *simd_directive(const struct remedy_setting *setting, const char *clause)
{
	enum compiler compiler = compiler_of(setting->producer);
	bool is_on = producer_has_flags(setting->producer)
			     ? producer_has(setting->producer, "-fopenmp -qopenmp -fiopenmp")
			     : setting->has_openmp;
	return xformat("`%s simd%s`%s", setting->is_fortran ? "!$omp" : "#pragma omp", clause,
		       is_on || compiler == COMPILER_INTEL ? ""
		       : compiler == COMPILER_FLANG        ? " with -fopenmp"
							   : " with -fopenmp-simd");
}

/** The space-separated @flags, without those that are on already. */
static char *missing_flags(const struct remedy_setting *setting, const char *flags)
{
	struct buffer missing = {0};
	AUTO_FREE char *copy = xstrdup(producer_has_fast_math(setting->producer) ? "" : flags);
	for (char *rest = copy, *flag; (flag = strsep(&rest, " ")) && *flag;) {
		if (producer_has(setting->producer, flag))
			continue;
		buffer_separate(&missing, " ");
		buffer_add(&missing, flag);
	}
	return buffer_take(&missing);
}

static struct remedy for_reduction(const struct remedy_setting *setting, bool is_extreme)
{
	enum compiler compiler = compiler_of(setting->producer);
	AUTO_FREE char *directive =
		simd_directive(setting, is_extreme ? " reduction(min:x)" : " reduction(+:x)");
	AUTO_FREE char *flags = missing_flags(
		setting, compiler == COMPILER_INTEL ? "-fp-model=fast"
			 : is_extreme               ? compiler == COMPILER_FLANG
							      ? "-fno-honor-nans -fno-signed-zeros"
							      : "-ffinite-math-only -fno-signed-zeros"
			 : compiler == COMPILER_GCC
				 ? "-fassociative-math -fno-signed-zeros -fno-trapping-math"
				 : "-fassociative-math -fno-signed-zeros");
	return (struct remedy){.text = xformat("Try %s%s%s; %s.", directive, *flags ? ", or " : "",
					       flags,
					       is_extreme ? "a NaN may then go unnoticed"
							  : "that changes the rounding"),
			       .flags = *flags ? xstrdup(flags) : NULL,
			       .may_change_results = true};
}

struct remedy remedy_for_reduction(const struct remedy_setting *setting)
{
	return for_reduction(setting, false);
}

struct remedy remedy_for_extreme(const struct remedy_setting *setting)
{
	return for_reduction(setting, true);
}

struct remedy remedy_for_overlap(const struct remedy_setting *setting)
{
	AUTO_FREE char *directive = simd_directive(setting, "");
	return (struct remedy){
		.text = xformat("If no iteration writes what another uses, say so with %s%s.",
				setting->is_fortran ? "" : "`restrict` on the pointers, or ",
				directive)};
}

struct remedy remedy_for_maths(const struct remedy_setting *setting)
{
	enum compiler compiler = compiler_of(setting->producer);
	bool needs_errno = compiler == COMPILER_CLANG &&
			   !producer_has(setting->producer, "-fno-math-errno") &&
			   !producer_has_fast_math(setting->producer);
	const char *version = strstr(setting->producer, "version ");
	bool wants_capitals = compiler == COMPILER_FLANG && version &&
			      strtol(version + strlen("version "), NULL, 10) < 21;
	char *flags = xformat("%s%s",
			      compiler == COMPILER_GCC ? "-ffast-math"
			      : setting->is_arm        ? "-fveclib=ArmPL"
			      : wants_capitals         ? "-fveclib=LIBMVEC"
						       : "-fveclib=libmvec",
			      needs_errno ? " -fno-math-errno" : "");
	return (struct remedy){
		.text = xformat(
			"Try the vector maths library, with %s%s; its results may differ in the "
			"last digits.",
			flags,
			compiler == COMPILER_GCC && setting->is_arm ? " and glibc 2.38 or later"
								    : ""),
		.flags = flags,
		.may_change_results = true};
}

/** The remedy that is just @flags, with the @rest of its sentence. */
static struct remedy try_flags(const char *flags, const char *rest)
{
	return (struct remedy){.text = xformat("Try %s%s.", flags, rest), .flags = xstrdup(flags)};
}

struct remedy remedy_for_errno(const struct remedy_setting *setting)
{
	return producer_has(setting->producer, "-fno-math-errno")
		       ? (struct remedy){0}
		       : try_flags("-fno-math-errno", ", which changes no result");
}

struct remedy remedy_for_inlining(const struct remedy_setting *setting)
{
	return try_flags(compiler_of(setting->producer) == COMPILER_INTEL ? "-ipo" : "-flto",
			 ", in compiling and in linking");
}

struct remedy remedy_for_level(const struct remedy_setting *setting)
{
	return producer_flag_is(setting->producer, "-O", "-O3 -Ofast") ? (struct remedy){0}
								       : try_flags("-O3", "");
}

struct remedy remedy_for_old_target(const struct remedy_setting *setting)
{
	struct remedy remedy = try_flags(setting->is_arm ? "-mcpu=native" : "-march=native",
					 ", on a host of that kind");
	// On x86-64 it brings fused multiply-add, which rounds once instead of twice.
	remedy.may_change_results = true;
	return remedy;
}

bool vectoriser_is_held_back(const struct remedy_setting *setting)
{
	return compiler_of(setting->producer) == COMPILER_GCC &&
	       producer_flag_is(setting->producer, "-O", "-O -O1 -O2 -Os -Og") &&
	       !producer_has(setting->producer, "-ftree-vectorize");
}
