#include "names/remarks.h"

#include "base/text.h"

struct pattern {
	const char *words;
	enum remark_kind kind;
};

static const struct pattern gcc_patterns[] = {
	{"clobbers memory", REMARK_CALL},
	{"function calls or data references", REMARK_CALL},
	{"function is not vectorizable", REMARK_CALL},
	{"possible dependence between data-refs", REMARK_DEPENDENCE},
	{"bad data dependence", REMARK_OVERLAP},
	{"possible alias", REMARK_OVERLAP},
	{"versioning for alias", REMARK_OVERLAP},
	{"runtime alias check", REMARK_OVERLAP},
	{"in-order", REMARK_REDUCTION},
	{"FOLD_LEFT", REMARK_REDUCTION},
	{"unsafe fp math", REMARK_REDUCTION},
	{"Unknown def-use cycle", REMARK_RECURRENCE},
	{"would need to be peeled", REMARK_CHEAP_MODEL},
	{"need to peel", REMARK_CHEAP_MODEL},
	{"number of iterations cannot be computed", REMARK_UNKNOWN_COUNT},
	{"multiple exits", REMARK_UNKNOWN_COUNT},
	{"control flow in loop", REMARK_BRANCHES},
	{"latch block not empty", REMARK_BRANCHES},
	{"complicated access pattern", REMARK_ACCESS},
	{"not suitable for", REMARK_ACCESS},
	{"data ref analysis failed", REMARK_ACCESS},
	{"not profitable", REMARK_UNPROFITABLE},
	{"not worthwhile", REMARK_UNPROFITABLE},
	{"iteration count", REMARK_UNPROFITABLE},
};

static const struct pattern llvm_patterns[] = {
	{"CantVectorizeLibcall CantVectorizeCall CantVectorizeIntrinsic", REMARK_CALL},
	{"CantIdentifyArrayBounds CantReorderMemOps CantCheckMemDepsAtRunTime UnsafeMemDep "
	 "UnsafeDep",
	 REMARK_OVERLAP},
	{"CantReorderFPOps", REMARK_REDUCTION},
	{"NonReductionValueUsedOutsideLoop ValueUsedOutsideLoop", REMARK_RECURRENCE},
	{"CantVersionLoopWithOptForSize NoTailLoopWithOptForSize", REMARK_CHEAP_MODEL},
	{"CantComputeNumberOfIterations UnsupportedUncountableLoop", REMARK_UNKNOWN_COUNT},
	{"NoCFGForSelect CFGNotUnderstood LoopContainsSwitch", REMARK_BRANCHES},
	{"VectorizationNotBeneficial InterleavingNotBeneficial "
	 "InterleavingNotBeneficialAndDisabled",
	 REMARK_UNPROFITABLE},
};

enum remark_kind remark_kind_of_gcc(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(gcc_patterns); i++)
		if (strstr(text, gcc_patterns[i].words))
			return gcc_patterns[i].kind;
	return REMARK_OTHER;
}

enum remark_kind remark_kind_of_llvm(const char *name, const char *text)
{
	// From version 15 on, it says so if a dependence within one array is only a possible one.
	if (strstr(text, "unsafe dependent memory operations") && !strstr(text, "Unknown data") &&
	    !strstr(text, "indirect"))
		return REMARK_DEPENDENCE;
	// From version 20 on, it has many reasons for leaving a loop with an early exit scalar.
	if (strstr(name, "EarlyExit") || strstr(name, "Uncountable") || strstr(text, "early exit"))
		return REMARK_UNKNOWN_COUNT;
	for (size_t i = 0; i < COUNT_OF(llvm_patterns); i++)
		if (is_one_of(name, strlen(name), llvm_patterns[i].words))
			return llvm_patterns[i].kind;
	return REMARK_OTHER;
}
