#include "findings/causes.h"

#include "base/text.h"
#include "names/callees.h"
#include "names/producer.h"

// With less of this among its instructions, code does not live by its arithmetic.
#define LEAST_ARITHMETIC_SHARE 0.1

const struct cause_words cause_words[CAUSES] = {
	[CAUSE_VECTORISED] = {"vectorised", "yes"},
	[CAUSE_UNOPTIMISED] = {"not_optimised", "no: not optimised"},
	[CAUSE_ERRNO] = {"errno", "no: sqrt may set errno"},
	[CAUSE_SCALAR_MATHS] = {"scalar_maths", "no: scalar calls into libm"},
	[CAUSE_NOT_INLINED] = {"not_inlined", "no: a call is not inlined"},
	[CAUSE_DEPENDENCE] = {"dependence", "no: a true dependence"},
	[CAUSE_OVERLAP] = {"overlap", "no: arrays may overlap"},
	[CAUSE_REDUCTION] = {"reduction", "no: a reduction, in order"},
	[CAUSE_EXTREME] = {"min_max", "no: a min or max reduction"},
	[CAUSE_LEVEL] = {"level", "no: not at this -O level"},
	[CAUSE_SWITCHED_OFF] = {"switched_off", "no: switched off"},
	[CAUSE_OLD_TARGET] = {"old_target", NULL},
	[CAUSE_TEMPORARY] = {"array_temporary", NULL},
	[CAUSE_CALL] = {"call", "no: it calls a function"},
	[CAUSE_RECURRENCE] = {"recurrence", "no: it carries a value"},
	[CAUSE_UNKNOWN_COUNT] = {"unknown_count", "no: unknown trip count"},
	[CAUSE_BRANCHES] = {"branches", "no: it has branches"},
	[CAUSE_ACCESS] = {"access", "no: scattered accesses"},
	[CAUSE_UNPROFITABLE] = {"unprofitable", "no: judged not to pay"},
	[CAUSE_BYPASSED] = {"bypassed", "its scalar version runs"},
	[CAUSE_OTHER] = {"other", "no: see its remarks"},
	[CAUSE_NO_REASON] = {"scalar", "no"},
};

bool producer_has_fast_math(const char *producer)
{
	return producer_flag_is(producer, "-ffast-math -fno-fast-math", "-ffast-math") ||
	       producer_flag_is(producer, "-O", "-Ofast");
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
		found = own > found ? own : found;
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
	// Its producer is like "GNU C17 12.2.0 -O2". From 12 on, -O2 vectorises a little.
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
	if (by_calls)
		return by_calls;
	if (is_vectorised)
		return vector_width == MIX_ALL ? CAUSE_VECTORISED
		       : is_in_order           ? CAUSE_REDUCTION
					       : CAUSE_BYPASSED;
	return weightiest == REMARK_KINDS ? cause_in_flags(cell)
					  : cause_of_remark(cell, weightiest);
}
