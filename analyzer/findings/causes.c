#include "findings/causes.h"

#include "base/text.h"
#include "names/callees.h"
#include "names/producer.h"

#define NOT_VECTORISED "The {loop|loops} at {places} ({time}) {is|are} not vectorised"
#define CALLS "The {line|lines} at {places} ({time}) {calls|call} "

// Vectors of two to eight lanes save from half of a loop's time to nearly all. A call costs less
// once it is inlined, but its work remains.
#define VECTOR_GAIN 0.8
#define INLINING_GAIN 0.6

const struct cause_entry cause_table[CAUSES] = {
	[CAUSE_VECTORISED] = {.key = "vectorised", .brief = "yes"},
	[CAUSE_UNOPTIMISED] = {.key = "not_optimised",
			       .kind = "not_optimised",
			       .brief = "no: not optimised",
			       .evidence = "{places} ({time}) {is|are} built without optimisation.",
			       .names_one_place = true,
			       .spell_remedy = remedy_for_no_optimisation,
			       .gain_share = 0.9},
	[CAUSE_CHECKS] = {.key = "checks",
			  .kind = "checks",
			  .brief = "no: run-time checks",
			  .evidence = "{places} ({time}) {runs|run} the checks of {detail}.",
			  .names_one_place = true,
			  .spell_remedy = remedy_for_checks,
			  .gain_share = VECTOR_GAIN},
	[CAUSE_OLD_TARGET] = {.key = "old_target",
			      .kind = "old_target",
			      .evidence = "The {loop|loops} at {places} ({time}) {is|are} "
					  "vectorised for an older processor "
					  "than the job's, which has {detail}.",
			      .spell_remedy = remedy_for_old_target,
			      .gain_share = 0.5},
	[CAUSE_TEMPORARY] = {.key = "array_temporary",
			     .kind = "array_temporary",
			     .evidence = "The {line|lines} at {places} ({time}) {allocates or "
					 "copies|allocate or copy} arrays, as for a temporary.",
			     .spell_remedy = remedy_for_temporary,
			     .gain_share = 0.9},

	// These are causes of calls, and so of the loops that hold them.
	[CAUSE_ERRNO] = {.key = "errno",
			 .kind = "not_vectorised",
			 .brief = "no: sqrt may set errno",
			 .precedence = 1,
			 .evidence = NOT_VECTORISED ", since {detail} may set errno.",
			 .spell_remedy = remedy_for_errno,
			 .needs_vectoriser = true,
			 .gain_share = 0.5},
	[CAUSE_SCALAR_MATHS] = {.key = "scalar_maths",
				.kind = "not_vectorised",
				.brief = "no: scalar calls into libm",
				.precedence = 2,
				.evidence = "The {loop|loops} at {places} ({time}) {calls|call} "
					    "libm's scalar {detail}.",
				.spell_remedy = remedy_for_maths,
				.needs_vectoriser = true,
				.gain_share = VECTOR_GAIN},
	[CAUSE_POWER] = {.key = "simple_power",
			 .kind = "hot_call",
			 .brief = "no: it calls pow",
			 .precedence = 3,
			 .evidence = CALLS "{detail} with a small constant exponent.",
			 .spell_remedy = remedy_for_power,
			 .gain_share = 0.9},
	[CAUSE_EXTREME_CALL] = {.key = "min_max_call",
				.kind = "hot_call",
				.brief = "no: it calls fmin or fmax",
				.precedence = 3,
				.evidence = CALLS
				"libm's {detail}, since the instruction treats NaNs otherwise.",
				.spell_remedy = remedy_for_extreme_call,
				.gain_share = 0.9},
	[CAUSE_ROUNDING_CALL] =
		{.key = "rounding_call",
		 .kind = "hot_call",
		 .brief = "no: it calls libm to round",
		 .precedence = 3,
		 .evidence =
			 CALLS "libm's {detail}, for which the job's processor has an instruction.",
		 .spell_remedy = remedy_for_old_target,
		 .gain_share = 0.9},
	[CAUSE_COMPLEX] = {.key = "complex_call",
			   .kind = "hot_call",
			   .brief = "no: complex arithmetic minds NaNs",
			   .precedence = 3,
			   .evidence = "Complex arithmetic at {places} ({time}) minds NaNs and "
				       "infinities, through {detail}.",
			   .spell_remedy = remedy_for_complex,
			   .gain_share = 0.5},
	[CAUSE_THREAD_LOCAL] = {.key = "thread_local",
				.kind = "hot_call",
				.brief = "no: it calls __tls_get_addr",
				.precedence = 3,
				.evidence = CALLS
				"{detail} to find a shared library's thread-local variable.",
				.spell_remedy = remedy_for_thread_local,
				.gain_share = 0.9},
	[CAUSE_INTERPOSED] = {.key = "plt_call",
			      .kind = "hot_call",
			      .brief = "no: a call through the PLT",
			      .precedence = 4,
			      .evidence = CALLS "{detail} through the PLT, and cannot inline it, "
						"since another library might replace it.",
			      .spell_remedy = remedy_for_interposing,
			      .gain_share = INLINING_GAIN},
	[CAUSE_NOT_INLINED] =
		{.key = "not_inlined",
		 .kind = "not_inlined",
		 .brief = "no: a call is not inlined",
		 .precedence = 4,
		 .evidence = "The {call|calls} at {places} ({time}) {is|are} not inlined, since "
			     "{detail} {is|and the like are} in another file.",
		 .spell_remedy = remedy_for_inlining,
		 .gain_share = INLINING_GAIN},
	[CAUSE_CALL] = {.key = "call", .brief = "no: it calls a function", .precedence = 5},

	// The rest are causes of loops alone.
	[CAUSE_DEPENDENCE] = {.key = "dependence", .brief = "no: a true dependence"},
	[CAUSE_COLLAPSE] =
		{.key = "collapse",
		 .kind = "not_vectorised",
		 .brief = "no: it is collapsed",
		 .evidence = NOT_VECTORISED
		 ", since OpenMP's collapse clause joins {it|each} with the loop around it.",
		 .remedy = "Leave the innermost loop out of the clause.",
		 .needs_vectoriser = true,
		 .gain_share = VECTOR_GAIN},
	[CAUSE_OVERLAP] = {.key = "overlap",
			   .kind = "not_vectorised",
			   .brief = "no: arrays may overlap",
			   .evidence = NOT_VECTORISED ", since the arrays may overlap.",
			   .spell_remedy = remedy_for_overlap,
			   .needs_vectoriser = true,
			   .gain_share = 0.5},
	[CAUSE_REDUCTION] = {.key = "reduction",
			     .kind = "not_vectorised",
			     .brief = "no: a reduction, in order",
			     .evidence = NOT_VECTORISED
			     ", since a floating-point reduction must keep its order.",
			     .spell_remedy = remedy_for_reduction,
			     .needs_vectoriser = true,
			     .gain_share = VECTOR_GAIN},
	[CAUSE_INDUCTION] = {.key = "induction",
			     .kind = "not_vectorised",
			     .brief = "no: a value grows by steps",
			     .evidence = NOT_VECTORISED
			     ", since a floating-point value grows by a step in each iteration.",
			     .spell_remedy = remedy_for_induction,
			     .needs_vectoriser = true,
			     .gain_share = VECTOR_GAIN},
	[CAUSE_EXTREME] = {.key = "min_max",
			   .kind = "not_vectorised",
			   .brief = "no: a min or max reduction",
			   .evidence = NOT_VECTORISED
			   ", since a reduction by minimum or maximum must mind NaNs.",
			   .spell_remedy = remedy_for_extreme,
			   .needs_vectoriser = true,
			   .gain_share = VECTOR_GAIN},
	[CAUSE_LEVEL] = {.key = "level",
			 .kind = "not_vectorised",
			 .brief = "no: not at this -O level",
			 .evidence = NOT_VECTORISED " at {detail}.",
			 .spell_remedy = remedy_for_level,
			 .gain_share = 0.5},
	[CAUSE_SWITCHED_OFF] = {.key = "switched_off",
				.kind = "not_vectorised",
				.brief = "no: switched off",
				.evidence = NOT_VECTORISED ", because of {detail}.",
				.spell_remedy = remedy_for_switch,
				.gain_share = 0.5},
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
		AUTO_FREE char *flags = remedy.flags;
		remedy.flags = flags ? xformat("%s -O3", flags) : NULL;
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
	if (!vectors)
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
	// Much of a short call through the PLT is spent in its stub.
	return !call->is_interposable &&
	       !(table_value(call->callee_row, call->variant, COLUMN_TIME) >= call->time_s / 2);
}

static bool uses_vector_maths(const struct hotspots *loops, uint32_t variant)
{
	ARRAY_EACH(call, &loops->calls)
		if (call->variant == variant && callee_kind_of(call->callee) == CALLEE_VECTOR_MATHS)
			return true;
	return false;
}

static enum cause cause_of_maths_call(const struct hotspots *loops, const struct hot_call *call)
{
	enum compiler compiler = compiler_of(call->producer);
	if (call->has_simple_power)
		return CAUSE_POWER;
	// gfortran and Intel's compilers use their vector library unasked.
	bool lacks_library =
		compiler == COMPILER_GCC
			? callee_kind_of(call->callee) == CALLEE_SINCOS ||
				  (!call->is_fortran && !producer_has_fast_math(call->producer))
			: compiler != COMPILER_INTEL && !producer_has(call->producer, "-fveclib") &&
				  !uses_vector_maths(loops, call->variant);
	return lacks_library && call->hotspot != NONE ? CAUSE_SCALAR_MATHS : CAUSE_CALL;
}

enum cause cause_of_call(const struct hotspots *loops, const struct hot_call *call)
{
	switch (callee_kind_of(call->callee)) {
	case CALLEE_MATHS:
	case CALLEE_SINCOS:
		return cause_of_maths_call(loops, call);
	case CALLEE_EXTREME:
		return CAUSE_EXTREME_CALL;
	case CALLEE_COMPLEX:
		return CAUSE_COMPLEX;
	case CALLEE_THREAD_LOCAL:
		return CAUSE_THREAD_LOCAL;
	case CALLEE_ROUNDS:
		return producer_flag_is(call->producer, "-march=", "-march=x86-64") &&
				       !producer_has(call->producer, "-msse4 -mavx")
			       ? CAUSE_ROUNDING_CALL
			       : CAUSE_CALL;
	default:
		break;
	}
	if (!call->is_small || !call->callee_row || has_loop_or_call(loops, call))
		return CAUSE_CALL;
	if (call->is_interposable)
		return CAUSE_INTERPOSED;
	bool lacks_lto = producer_has_flags(call->producer)
				 ? !producer_has(call->producer, "-flto -ipo")
				 : call->is_unseen;
	return call->in_loop && call->is_elsewhere && lacks_lto ? CAUSE_NOT_INLINED : CAUSE_CALL;
}

/** What a loop's calls show. */
struct loop_calls {
	enum cause cause; // CAUSE_UNKNOWN if it has none that matters
	bool are_maths;   // They all have vector versions, or an instruction.
};

static struct loop_calls read_calls(const struct hotspots *loops, const struct hotspot_cell *cell)
{
	struct loop_calls found = {.cause = CAUSE_UNKNOWN, .are_maths = true};
	ARRAY_EACH(index, &cell->calls) {
		const struct hot_call *call = &loops->calls.items[*index];
		enum callee_kind kind = callee_kind_of(call->callee);
		if (kind == CALLEE_VECTOR_MATHS)
			return (struct loop_calls){.cause = CAUSE_VECTORISED};
		// These hand out the iterations, and are no part of the loop's body.
		if (starts_with_any(call->callee, "GOMP_loop __kmpc_dispatch"))
			continue;
		enum cause own = kind == CALLEE_ROOT && cell->mix.ns[MIX_DIVIDE] > 0
					 ? CAUSE_ERRNO
					 : cause_of_call(loops, call);
		if (cause_table[own].precedence > cause_table[found.cause].precedence)
			found.cause = own;
		found.are_maths &= kind == CALLEE_MATHS || kind == CALLEE_ROOT;
	}
	return found;
}

/** The cause in what a loop's iterations pass on to each other, or CAUSE_UNKNOWN. */
static enum cause cause_in_dataflow(uint32_t dataflow)
{
	return dataflow & DATAFLOW_CARRIES_OTHER                  ? CAUSE_UNKNOWN
	       : dataflow & (DATAFLOW_MINIMUM | DATAFLOW_MAXIMUM) ? CAUSE_EXTREME
	       : dataflow & (DATAFLOW_SUM | DATAFLOW_PRODUCT)     ? CAUSE_REDUCTION
	       : dataflow & DATAFLOW_INDUCTION                    ? CAUSE_INDUCTION
								  : CAUSE_UNKNOWN;
}

static enum cause cause_of_remark(const struct hotspot_cell *cell, enum remark_kind kind)
{
	switch (kind) {
	case REMARK_OVERLAP:
		return CAUSE_OVERLAP;
	case REMARK_REDUCTION:
		return CAUSE_REDUCTION;
	case REMARK_RECURRENCE:
		return CAUSE_RECURRENCE;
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
		return cell->traits.branches ? CAUSE_BRANCHES : CAUSE_OTHER;
	case REMARK_ACCESS:
		return CAUSE_ACCESS;
	case REMARK_UNPROFITABLE:
		return CAUSE_UNPROFITABLE;
	default:
		return CAUSE_OTHER;
	}
}

/** What the flags alone show of a loop of plain arithmetic. */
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
	enum remark_kind weightiest = REMARK_KINDS;
	bool is_vectorised = false, is_in_order = false;
	ARRAY_EACH(remark, &cell->remarks) {
		is_vectorised |= remark->kind == REMARK_VECTORISED;
		is_in_order |= remark->kind == REMARK_REDUCTION;
		if (remark->kind != REMARK_VECTORISED && remark->kind <= REMARK_REFUSED &&
		    remark->kind < weightiest)
			weightiest = remark->kind;
	}
	const struct code_traits *traits = &cell->traits;
	struct loop_calls calls = read_calls(loops, cell);
	enum mix_part vector_width = mix_vector_width(&cell->mix);
	if (calls.cause == CAUSE_VECTORISED)
		return CAUSE_VECTORISED;
	// The two parts of a complex number, or two fields, may share a register in a scalar loop.
	if (vector_width > MIX_SCALAR && !cause_table[calls.cause].evidence && !traits->check)
		return CAUSE_VECTORISED;
	if (traits->check)
		return CAUSE_CHECKS;
	if ((weightiest == REMARK_DEPENDENCE && !is_vectorised) ||
	    (traits->dataflow & DATAFLOW_RECURRENCE && calls.are_maths))
		return CAUSE_DEPENDENCE;
	if (traits->is_collapsed && vector_width == MIX_SCALAR && calls.are_maths &&
	    calls.cause != CAUSE_POWER)
		return CAUSE_COLLAPSE;
	// Calls of a vector maths library that is at hand are no obstacle, so the remarks name it.
	if (calls.cause == CAUSE_CALL && calls.are_maths && weightiest == REMARK_OVERLAP &&
	    !is_vectorised && compiler_of(cell->producer) == COMPILER_GCC)
		return CAUSE_OVERLAP;
	if (calls.cause != CAUSE_UNKNOWN)
		return calls.cause;
	// Compilers have only vague words for a value that is carried, if they leave a record at
	// all.
	enum cause by_dataflow = cause_in_dataflow(traits->dataflow);
	bool is_simple = !traits->branches && !(traits->dataflow & DATAFLOW_STORES);
	if (by_dataflow != CAUSE_UNKNOWN && (is_in_order || weightiest == REMARK_RECURRENCE ||
					     (weightiest >= REMARK_OTHER && is_simple)))
		return by_dataflow;
	if (is_vectorised)
		return vector_width == MIX_ALL ? CAUSE_VECTORISED
		       : is_in_order           ? CAUSE_REDUCTION
					       : CAUSE_BYPASSED;
	return weightiest == REMARK_KINDS ? cause_in_flags(cell)
					  : cause_of_remark(cell, weightiest);
}
