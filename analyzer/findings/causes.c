#include "findings/causes.h"

#include "base/text.h"
#include "names/callees.h"
#include "names/producer.h"

// With less of this among its instructions, code does not live by its arithmetic.
#define LEAST_ARITHMETIC_SHARE 0.1

#define NOT_VECTORISED "The {loop|loops} at {places} ({time}) {is|are} not vectorised"

const struct cause_entry cause_table[CAUSES] = {
	[CAUSE_VECTORISED] = {.key = "vectorised", .brief = "yes"},
	[CAUSE_UNOPTIMISED] = {.key = "not_optimised",
			       .brief = "no: not optimised",
			       .evidence = "{places} ({time}) {is|are} built without optimisation.",
			       .names_one_place = true,
			       .remedy = "Try -O2 or -O3."},
	[CAUSE_OLD_TARGET] = {.key = "old_target",
			      .evidence = "{places} ({time}) {is|are} built for an older processor "
					  "than the job's, which has {detail}.",
			      .names_one_place = true,
			      .spell_remedy = remedy_for_old_target},
	[CAUSE_TEMPORARY] = {.key = "array_temporary",
			     .evidence = "The {line|lines} at {places} ({time}) {allocates or "
					 "copies|allocate or copy} arrays, as for a temporary.",
			     .remedy = "Write the loop out, pass contiguous arrays, or allocate "
				       "once, outside the loop."},
	[CAUSE_ERRNO] = {.key = "errno",
			 .brief = "no: sqrt may set errno",
			 .precedence = 1,
			 .evidence = NOT_VECTORISED ", since {detail} may set errno.",
			 .spell_remedy = remedy_for_errno,
			 .needs_vectoriser = true},
	[CAUSE_SCALAR_MATHS] = {.key = "scalar_maths",
				.brief = "no: scalar calls into libm",
				.precedence = 2,
				.evidence = "The {loop|loops} at {places} ({time}) {calls|call} "
					    "libm's scalar {detail}.",
				.spell_remedy = remedy_for_maths,
				.needs_vectoriser = true},
	[CAUSE_NOT_INLINED] =
		{.key = "not_inlined",
		 .brief = "no: a call is not inlined",
		 .precedence = 3,
		 .evidence = "The {call|calls} at {places} ({time}) {is|are} not inlined, since "
			     "{detail} {is|and the like are} in another file.",
		 .spell_remedy = remedy_for_inlining},
	[CAUSE_CALL] = {.key = "call", .brief = "no: it calls a function", .precedence = 4},
	[CAUSE_DEPENDENCE] =
		{.key = "dependence",
		 .brief = "no: a true dependence",
		 .evidence = NOT_VECTORISED
		 ", since {it|each} has a true dependence between its iterations.",
		 .remedy = "No flag will help; another algorithm or order of loops may."},
	[CAUSE_OVERLAP] = {.key = "overlap",
			   .brief = "no: arrays may overlap",
			   .evidence = NOT_VECTORISED ", since the arrays may overlap.",
			   .spell_remedy = remedy_for_overlap,
			   .needs_vectoriser = true},
	[CAUSE_REDUCTION] = {.key = "reduction",
			     .brief = "no: a reduction, in order",
			     .evidence = NOT_VECTORISED
			     ", since a floating-point reduction must keep its order.",
			     .spell_remedy = remedy_for_reduction,
			     .needs_vectoriser = true},
	[CAUSE_EXTREME] = {.key = "min_max",
			   .brief = "no: a min or max reduction",
			   .evidence = NOT_VECTORISED
			   ", since a reduction by minimum or maximum must mind NaNs.",
			   .spell_remedy = remedy_for_extreme,
			   .needs_vectoriser = true},
	[CAUSE_LEVEL] = {.key = "level",
			 .brief = "no: not at this -O level",
			 .evidence = NOT_VECTORISED " at {detail}.",
			 .spell_remedy = remedy_for_level},
	[CAUSE_SWITCHED_OFF] = {.key = "switched_off",
				.brief = "no: switched off",
				.evidence = NOT_VECTORISED ", because of {detail}.",
				.remedy = "Try without that flag."},
	[CAUSE_RECURRENCE] = {.key = "recurrence", .brief = "no: it carries a value"},
	[CAUSE_UNKNOWN_COUNT] = {.key = "unknown_count", .brief = "no: unknown trip count"},
	[CAUSE_BRANCHES] = {.key = "branches", .brief = "no: it has branches"},
	[CAUSE_ACCESS] = {.key = "access", .brief = "no: scattered accesses"},
	[CAUSE_UNPROFITABLE] = {.key = "unprofitable", .brief = "no: judged not to pay"},
	[CAUSE_BYPASSED] = {.key = "bypassed", .brief = "its scalar version runs"},
	[CAUSE_OTHER] = {.key = "other", .brief = "no: see its remarks"},
	[CAUSE_NO_REASON] = {.key = "scalar", .brief = "no"},
};

struct remedy cause_remedy(enum cause cause, const struct remedy_setting *setting)
{
	const struct cause_entry *entry = &cause_table[cause];
	struct remedy remedy =
		entry->spell_remedy
			? entry->spell_remedy(setting)
			: (struct remedy){.text = entry->remedy ? xstrdup(entry->remedy) : NULL};
	if (remedy.text && entry->needs_vectoriser && vectoriser_is_held_back(setting)) {
		AUTO_FREE char *text = remedy.text;
		remedy.text = xformat("%s It may take -O3 as well.", text);
	}
	return remedy;
}

bool code_is_unoptimised(const struct hotspot_cell *cell)
{
	if (!producer_has_flags(cell->producer) || compiler_of(cell->producer) == COMPILER_OTHER)
		return cell->traits.is_unoptimised;
	// Intel's compilers optimise unless they are told not to, or are given -g alone.
	return producer_flag_is(cell->producer, "-O", "-O0") ||
	       (!producer_has(cell->producer, "-O") &&
		(compiler_of(cell->producer) != COMPILER_INTEL || cell->traits.is_unoptimised));
}

bool code_has_old_target(const struct hotspot_cell *cell, const char *vectors)
{
	const char *producer = cell->producer;
	if (!vectors ||
	    mix_arithmetic_ns(&cell->mix) <= LEAST_ARITHMETIC_SHARE * cell->mix.ns[MIX_ALL])
		return false;
	if (strcmp(vectors, "sve") == 0) {
		const char *arch = producer_flag(producer, "-march=");
		return producer_has_flags(producer) && !producer_has(producer, "-mcpu=") &&
		       cell->mix.ns[MIX_SVE] == 0 &&
		       (!*arch || (starts_with(arch, "-march=armv8") &&
				   !memmem(arch, strcspn(arch, " "), "sve", 3)));
	}
	bool has_only_avx =
		(producer_flag_is(producer, "-march=",
				  "-march=sandybridge -march=ivybridge -march=corei7-avx") ||
		 (producer_flag_is(producer, "-march=", "-march=x86-64") &&
		  producer_has(producer, "-mavx"))) &&
		!producer_has(producer, "-mavx2 -mavx512");
	// gcc spells -march=native out, and always has -mmmx first.
	return starts_with(vectors, "avx") && (cell->traits.is_legacy || has_only_avx) &&
	       !producer_has(producer, "-march=native -mmmx -xHost");
}

static bool has_loop_or_call(const struct hotspots *loops, const struct hot_call *call)
{
	ARRAY_EACH(hotspot, &loops->all)
		if (hotspot->row == call->callee_row &&
		    hotspot->cells[call->variant].time_s > call->time_s / 10)
			return true;
	return !(table_value(call->callee_row, call->variant, COLUMN_TIME) >= call->time_s / 2);
}

static bool uses_vector_maths(const struct hotspots *loops, uint32_t variant)
{
	ARRAY_EACH(call, &loops->calls)
		if (call->variant == variant && callee_kind_of(call->callee) == CALLEE_VECTOR_MATHS)
			return true;
	return false;
}

enum cause cause_of_call(const struct hotspots *loops, const struct hot_call *call)
{
	enum compiler compiler = compiler_of(call->producer);
	if (callee_kind_of(call->callee) == CALLEE_MATHS) {
		bool is_on = compiler == COMPILER_GCC
				     ? producer_has_fast_math(call->producer)
				     : producer_has(call->producer, "-fveclib") ||
					       uses_vector_maths(loops, call->variant);
		// gfortran and Intel's compilers use their vector library unasked.
		bool has_flag = compiler == COMPILER_CLANG || compiler == COMPILER_FLANG ||
				(compiler == COMPILER_GCC && !call->is_fortran);
		return has_flag && !is_on && call->hotspot != NONE ? CAUSE_SCALAR_MATHS
								   : CAUSE_CALL;
	}
	bool lacks_lto = producer_has_flags(call->producer)
				 ? !producer_has(call->producer, "-flto -ipo")
				 : call->is_unseen;
	return call->in_loop && call->is_small && call->is_elsewhere && lacks_lto &&
			       call->callee_row && !has_loop_or_call(loops, call)
		       ? CAUSE_NOT_INLINED
		       : CAUSE_CALL;
}

/** The cause that a loop's calls give, or CAUSE_UNKNOWN if it has none that matters. */
static enum cause cause_in_calls(const struct hotspots *loops, const struct hotspot_cell *cell)
{
	enum cause found = CAUSE_UNKNOWN;
	ARRAY_EACH(index, &cell->calls) {
		const struct hot_call *call = &loops->calls.items[*index];
		enum callee_kind kind = callee_kind_of(call->callee);
		if (kind == CALLEE_VECTOR_MATHS)
			return CAUSE_VECTORISED;
		enum cause own = kind == CALLEE_ROOT && cell->mix.ns[MIX_DIVIDE] > 0
					 ? CAUSE_ERRNO
					 : cause_of_call(loops, call);
		found = cause_table[own].precedence > cause_table[found].precedence ? own : found;
	}
	return found;
}

static enum cause cause_of_remark(const struct hotspot_cell *cell, enum remark_kind kind)
{
	const struct code_traits *traits = &cell->traits;
	switch (kind) {
	case REMARK_DEPENDENCE:
		return CAUSE_DEPENDENCE;
	case REMARK_CALL:
		return cell->calls.count ? CAUSE_CALL : CAUSE_OTHER;
	case REMARK_OVERLAP:
		return CAUSE_OVERLAP;
	case REMARK_REDUCTION:
		return CAUSE_REDUCTION;
	case REMARK_RECURRENCE:
		// The same words are used of reductions that the compiler may not reorder.
		return traits->takes_extreme                        ? CAUSE_EXTREME
		       : traits->carries_value && !traits->branches ? CAUSE_DEPENDENCE
								    : CAUSE_RECURRENCE;
	case REMARK_CHEAP_MODEL:
		// LLVM also saves on size for a loop of very few iterations.
		return producer_flag_is(cell->producer, "-O", "-O -O1 -O2 -Os -Oz") &&
				       (compiler_of(cell->producer) == COMPILER_GCC ||
					!producer_has(cell->producer, "-O2"))
			       ? CAUSE_LEVEL
			       : CAUSE_UNPROFITABLE;
	case REMARK_UNKNOWN_COUNT:
		return CAUSE_UNKNOWN_COUNT;
	case REMARK_BRANCHES:
		return CAUSE_BRANCHES;
	case REMARK_ACCESS:
		return CAUSE_ACCESS;
	case REMARK_UNPROFITABLE:
		return CAUSE_UNPROFITABLE;
	default:
		return CAUSE_OTHER;
	}
}

/** What gcc's flags alone show of a loop of plain arithmetic. */
static enum cause cause_in_flags(const struct hotspot_cell *cell)
{
	const char *producer = cell->producer;
	const char *flag = producer_flag(
		producer, "-ftree-vectorize -ftree-loop-vectorize -fno-tree-vectorize "
			  "-fno-tree-loop-vectorize -fvectorize -fno-vectorize");
	if (mix_arithmetic_ns(&cell->mix) == 0)
		return CAUSE_UNKNOWN;
	if (cell->traits.branches || cell->traits.carries_value)
		return CAUSE_NO_REASON;
	if (*flag)
		return starts_with(flag, "-fno-") ? CAUSE_SWITCHED_OFF : CAUSE_NO_REASON;
	if (compiler_of(producer) != COMPILER_GCC)
		return producer_flag_is(producer, "-O", "-O1 -O") ? CAUSE_LEVEL : CAUSE_NO_REASON;
	// gcc's producer is like "GNU C17 12.2.0 -O2". From 12 on, -O2 vectorises a little.
	const char *version = strchr(producer + strlen("GNU "), ' ');
	bool is_old = version && strtol(version, NULL, 10) < 12;
	return producer_flag_is(producer, "-O",
				is_old ? "-O -O1 -Os -Og -O2" : "-O -O1 -Os -Og -Oz")
		       ? CAUSE_LEVEL
		       : CAUSE_NO_REASON;
}

enum cause cause_of_loop(const struct hotspots *loops, const struct hotspot_cell *cell)
{
	if (cell->mix.ns[MIX_ALL] == 0)
		return CAUSE_UNKNOWN;
	if (code_is_unoptimised(cell))
		return CAUSE_UNOPTIMISED;
	enum cause by_calls = cause_in_calls(loops, cell);
	enum mix_part vector_width = mix_vector_width(&cell->mix);
	if (by_calls == CAUSE_VECTORISED ||
	    (vector_width > MIX_SCALAR && by_calls != CAUSE_SCALAR_MATHS))
		return CAUSE_VECTORISED;
	enum remark_kind weightiest = REMARK_KINDS;
	bool is_vectorised = false, is_in_order = false;
	ARRAY_EACH(remark, &cell->remarks) {
		is_vectorised |= remark->kind == REMARK_VECTORISED;
		is_in_order |= remark->kind == REMARK_REDUCTION;
		if (remark->kind != REMARK_VECTORISED && remark->kind <= REMARK_REFUSED &&
		    remark->kind < weightiest)
			weightiest = remark->kind;
	}
	if (weightiest == REMARK_DEPENDENCE && !is_vectorised)
		return CAUSE_DEPENDENCE;
	if (by_calls != CAUSE_UNKNOWN)
		return by_calls;
	if (is_vectorised)
		return vector_width == MIX_ALL ? CAUSE_VECTORISED
		       : is_in_order           ? CAUSE_REDUCTION
					       : CAUSE_BYPASSED;
	return weightiest == REMARK_KINDS ? cause_in_flags(cell)
					  : cause_of_remark(cell, weightiest);
}
