#include "findings/remedies.h"

#include "base/text.h"
#include "names/callees.h"
#include "names/producer.h"

// These sentences say what some flags give up.
#define REORDERS                                                                                   \
	"That lets the compiler reorder all arithmetic, which changes the rounding and can undo "  \
	"a compensated sum."
#define FINITE "That removes every test for NaN or infinity, and ignores the sign of zero."
#define FAST_MATH                                                                                  \
	"That also reorders arithmetic, removes every test for NaN or infinity, and flushes "      \
	"subnormal numbers to zero."

/** A remedy that is an option of the compiler. */
struct option {
	const char *flags;   // for the compiler at hand; NULL if it has none
	const char *purpose; // completes "Try the compiler's option ..."
	const char *cost;    // a sentence on what the flags give up, or NULL
	const char *rewrite; // completes "Or ...", if a change to the source does as well
	bool keeps_results;
};

static bool is_built_by(const struct remedy_setting *setting, enum compiler compiler)
{
	return compiler_of(setting->producer) == compiler;
}

/** The major version of clang or flang, or 0. */
static long llvm_version(const struct remedy_setting *setting)
{
	const char *version = setting->producer ? strstr(setting->producer, "version ") : NULL;
	return version ? strtol(version + strlen("version "), NULL, 10) : 0;
}

/** The space-separated @flags, without those that are on already. */
static char *missing_flags(const char *producer, const char *flags)
{
	struct buffer missing = {0};
	AUTO_FREE char *copy = xstrdup(flags);
	for (char *rest = copy, *flag; (flag = strsep(&rest, " ")) && *flag;) {
		if (producer_flag_is(producer, starts_with(flag, "-O") ? "-O" : flag, flag) ||
		    (producer_has_fast_math(producer) &&
		     is_one_of(flag, strlen(flag),
			       "-ffast-math -fassociative-math -ffinite-math-only -fno-math-errno "
			       "-fno-signed-zeros -fno-trapping-math -fno-honor-nans")))
			continue;
		buffer_separate(&missing, " ");
		buffer_add(&missing, flag);
	}
	return buffer_take(&missing);
}

static struct remedy spell(const struct remedy_setting *setting, struct option option)
{
	struct remedy remedy = {0};
	struct buffer text = {0};
	if (is_built_by(setting, COMPILER_OTHER)) {
		buffer_format(&text, "Try the compiler's option %s.", option.purpose);
	} else if (option.flags) {
		AUTO_FREE char *flags = missing_flags(setting->producer, option.flags);
		if (!*flags)
			return remedy;
		buffer_format(&text, "Try %s.%s%s", flags, option.cost ? " " : "",
			      option.cost ? option.cost : "");
		remedy.flags = TAKE(flags);
	} else if (!option.rewrite) {
		return remedy;
	}
	if (option.rewrite)
		buffer_format(&text, "%s %s.", text.bytes ? " Or" : "To mend it,", option.rewrite);
	remedy.text = buffer_take(&text);
	remedy.may_change_results = !option.keeps_results;
	return remedy;
}

/**
 * The words that offer `omp simd reduction`, or NULL. The directive asserts that the iterations
 * share nothing else, so it is offered only for a loop that does nothing but reduce in one way.
 */
static char *offer_directive(const struct remedy_setting *setting)
{
	uint32_t seen = setting->code->traits.dataflow & ~DATAFLOW_IS_KNOWN;
	// clang and flang refuse to vectorise a minimum or maximum under the directive.
	bool is_gcc = is_built_by(setting, COMPILER_GCC);
	const char *sign = seen == DATAFLOW_SUM                 ? "+"
			   : seen == DATAFLOW_PRODUCT           ? "*"
			   : seen == DATAFLOW_MINIMUM && is_gcc ? "min"
			   : seen == DATAFLOW_MAXIMUM && is_gcc ? "max"
								: NULL;
	if (!sign || setting->code->calls.count || is_built_by(setting, COMPILER_OTHER))
		return NULL;
	bool is_on = producer_has_flags(setting->producer)
			     ? producer_has(setting->producer, "-fopenmp -qopenmp -fiopenmp")
			     : setting->has_openmp;
	return xformat("allow it for this loop alone, with `%s simd reduction(%s:x)`%s",
		       setting->is_fortran ? "!$omp" : "#pragma omp", sign,
		       is_on || is_built_by(setting, COMPILER_INTEL) ? ""
		       : is_built_by(setting, COMPILER_FLANG)        ? " and -fopenmp"
								     : " and -fopenmp-simd");
}

static struct remedy allow_reordering(const struct remedy_setting *setting, const char *rewrite)
{
	return spell(
		setting,
		(struct option){
			.flags = is_built_by(setting, COMPILER_INTEL) ? "-fp-model=fast"
				 : is_built_by(setting, COMPILER_GCC)
					 ? "-fassociative-math -fno-signed-zeros -fno-trapping-math"
					 : "-fassociative-math -fno-signed-zeros",
			.purpose = "that lets it reorder arithmetic, which changes the rounding",
			.cost = REORDERS,
			.rewrite = rewrite});
}

static struct remedy ignore_nans(const struct remedy_setting *setting, const char *rewrite)
{
	return spell(setting,
		     (struct option){.flags = is_built_by(setting, COMPILER_FLANG)
						      ? "-fno-honor-nans -fno-signed-zeros"
						      : "-ffinite-math-only -fno-signed-zeros",
				     .purpose = "that lets it assume that there is no NaN",
				     .cost = FINITE,
				     .rewrite = rewrite});
}

struct remedy remedy_for_reduction(const struct remedy_setting *setting)
{
	AUTO_FREE char *directive = offer_directive(setting);
	return allow_reordering(setting, directive);
}

struct remedy remedy_for_induction(const struct remedy_setting *setting)
{
	return allow_reordering(setting, "compute the value from the loop's index");
}

struct remedy remedy_for_extreme(const struct remedy_setting *setting)
{
	AUTO_FREE char *directive = offer_directive(setting);
	return ignore_nans(setting, directive);
}

struct remedy remedy_for_extreme_call(const struct remedy_setting *setting)
{
	return ignore_nans(
		setting,
		setting->is_fortran ? NULL : "compare and choose with `?:`, if no argument is NaN");
}

struct remedy remedy_for_overlap(const struct remedy_setting *setting)
{
	// gcc forgets in a parallel region that the arguments of the function around it are apart.
	return (struct remedy){
		.text = xformat(
			"If they never do, make the innermost loop a %s.",
			setting->is_fortran
				? "procedure, with the arrays as arguments that are not pointers"
				: "function, with the arrays as `restrict` pointers")};
}

struct remedy remedy_for_maths(const struct remedy_setting *setting)
{
	struct option option = {
		.purpose = "for its vector maths library",
		.cost = "The vector maths library's results may differ in the last digits."};
	if (is_built_by(setting, COMPILER_GCC)) {
		// gcc joins the two calls before it vectorises, and has no vector sincos.
		if (callee_kind_of(setting->call->callee) == CALLEE_SINCOS)
			return (struct remedy){
				.text = xformat(
					"Compute the sines and the cosines in separate loops%s",
					setting->is_fortran ||
							producer_has_fast_math(setting->producer)
						? ", which the vector maths library can then serve."
						: ", and try -ffast-math for the vector maths "
						  "library. " FAST_MATH),
				.may_change_results = true};
		option.flags = "-ffast-math";
		option.cost = setting->is_arm ? "It brings the vector maths library of glibc 2.38 "
						"or later. " FAST_MATH
					      : "It brings the vector maths library. " FAST_MATH;
		return spell(setting, option);
	}
	bool is_flang = is_built_by(setting, COMPILER_FLANG);
	AUTO_FREE char *flags = xformat("-fveclib=%s%s",
					setting->is_arm                          ? "ArmPL"
					: is_flang && llvm_version(setting) < 21 ? "LIBMVEC"
										 : "libmvec",
					is_flang ? "" : " -fno-math-errno");
	option.flags = flags;
	return spell(setting, option);
}

struct remedy remedy_for_power(const struct remedy_setting *setting)
{
	return (struct remedy){
		.text = xstrdup(setting->is_fortran
					? "Write it with an integer exponent, and sqrt for a half."
					: "Write it as a product, with sqrt for a half."),
		.may_change_results = true};
}

struct remedy remedy_for_complex(const struct remedy_setting *setting)
{
	bool has_flag = !is_built_by(setting, COMPILER_CLANG) || llvm_version(setting) >= 18;
	return spell(setting,
		     (struct option){.flags = is_built_by(setting, COMPILER_FLANG) ? NULL
					      : has_flag ? "-fcx-limited-range"
							 : "-ffast-math",
				     .purpose = "for complex arithmetic of limited range",
				     .cost = has_flag ? "A result may then be NaN where it was "
							"infinite, and a division may overflow."
						      : FAST_MATH});
}

struct remedy remedy_for_errno(const struct remedy_setting *setting)
{
	return spell(
		setting,
		(struct option){.flags = "-fno-math-errno",
				.purpose = "that keeps maths functions from setting errno",
				.cost = "That changes no result, unless the program reads errno.",
				.keeps_results = true});
}

struct remedy remedy_for_thread_local(const struct remedy_setting *setting)
{
	return spell(
		setting,
		(struct option){
			.flags = is_built_by(setting, COMPILER_FLANG) ? NULL
								      : "-ftls-model=initial-exec",
			.purpose = "for the initial-exec model of thread-local storage",
			.cost = "dlopen may then refuse the library, if those variables are large.",
			.rewrite = "read the variable once, outside the loop",
			.keeps_results = true});
}

struct remedy remedy_for_interposing(const struct remedy_setting *setting)
{
	return spell(setting,
		     (struct option){.flags = !is_built_by(setting, COMPILER_GCC)
						      ? "-Wl,-Bsymbolic-functions"
					      : setting->call->is_elsewhere
						      ? "-fno-semantic-interposition -flto"
						      : "-fno-semantic-interposition",
				     .purpose = "that binds a library's calls to its own functions",
				     .cost = "LD_PRELOAD can then no longer replace the library's "
					     "functions in its own calls.",
				     .keeps_results = true});
}

struct remedy remedy_for_inlining(const struct remedy_setting *setting)
{
	return spell(
		setting,
		(struct option){.flags = is_built_by(setting, COMPILER_INTEL) ? "-ipo" : "-flto",
				.purpose = "for link-time optimisation",
				.cost = "Give it in compiling and in linking.",
				.keeps_results = true});
}

struct remedy remedy_for_checks(const struct remedy_setting *setting)
{
	return spell(
		setting,
		(struct option){.flags = check_of_callee(setting->code->traits.check)->off_flags,
				.purpose = "that turns them off",
				.cost = "The errors that they catch then go unnoticed.",
				.keeps_results = true});
}

struct remedy remedy_for_no_optimisation(const struct remedy_setting *setting)
{
	return spell(setting, (struct option){.flags = "-O2",
					      .purpose = "for optimisation",
					      .keeps_results = true});
}

struct remedy remedy_for_level(const struct remedy_setting *setting)
{
	return spell(setting,
		     (struct option){.flags = producer_flag_is(setting->producer, "-O", "-Ofast")
						      ? NULL
						      : "-O3",
				     .purpose = "for more optimisation",
				     .keeps_results = true});
}

struct remedy remedy_for_switch(const struct remedy_setting *setting)
{
	return spell(setting,
		     (struct option){
			     .flags = !is_built_by(setting, COMPILER_GCC) ? "-fvectorize"
				      : producer_has(setting->producer, "-fno-tree-loop-vectorize")
					      ? "-ftree-loop-vectorize"
					      : "-ftree-vectorize",
			     .purpose = "for vectorising",
			     .keeps_results = true});
}

struct remedy remedy_for_old_target(const struct remedy_setting *setting)
{
	return spell(setting,
		     (struct option){.flags = setting->is_arm ? "-mcpu=native" : "-march=native",
				     .purpose = "for the job's processor",
				     .cost = setting->is_arm
						     ? "Build on a host of that kind."
						     : "Build on a host of that kind; fused "
						       "multiply-add may change the last digits."});
}

bool vectoriser_is_held_back(const struct remedy_setting *setting)
{
	return is_built_by(setting, COMPILER_GCC) &&
	       producer_flag_is(setting->producer, "-O", "-O -O1 -O2 -Os -Og") &&
	       !producer_has(setting->producer, "-ftree-vectorize");
}

bool lacks_stack_arrays(const char *producer)
{
	enum compiler compiler = compiler_of(producer);
	return (compiler == COMPILER_GCC || compiler == COMPILER_FLANG) &&
	       !producer_has(producer, "-fstack-arrays -Ofast");
}

struct remedy remedy_for_temporary(const struct remedy_setting *setting)
{
	static const char rewrite[] =
		"Write the loop out, pass contiguous arrays, or allocate once, outside the loop.";
	// The flag does not reach what the compiler's library allocates.
	if (!lacks_stack_arrays(setting->producer) ||
	    callee_kind_of(setting->call->callee) != CALLEE_ALLOCATES)
		return (struct remedy){.text = xstrdup(rewrite)};
	return (struct remedy){.text = xformat("%s " TRY_STACK_ARRAYS, rewrite),
			       .flags = xstrdup("-fstack-arrays")};
}
