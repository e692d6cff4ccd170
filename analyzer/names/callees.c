#include "names/callees.h"

#include "base/text.h"

enum callee_kind callee_kind_of(const char *name)
{
	size_t length = strlen(name);
	if (is_one_of(name, length, "sqrt sqrtf"))
		return CALLEE_ROOT;
	if (is_one_of(name, length, "sin cos exp log pow sinf cosf expf logf powf"))
		return CALLEE_MATHS;
	if (is_one_of(name, length, "sincos sincosf"))
		return CALLEE_SINCOS;
	if (is_one_of(name, length, "fmin fmax fminf fmaxf"))
		return CALLEE_EXTREME;
	if (is_one_of(name, length,
		      "floor ceil trunc rint nearbyint floorf ceilf truncf rintf nearbyintf"))
		return CALLEE_ROUNDS;
	if (is_one_of(name, length, "__muldc3 __mulsc3 __divdc3 __divsc3"))
		return CALLEE_COMPLEX;
	if (strcmp(name, "__tls_get_addr") == 0)
		return CALLEE_THREAD_LOCAL;
	if (starts_with_any(name, "_ZGV __svml_ armpl_ Sleef_ amd_vr"))
		return CALLEE_VECTOR_MATHS;
	if (is_one_of(name, length, "malloc calloc realloc free cfree") ||
	    starts_with_any(name, "_FortranAAllocatableAllocate _FortranAAllocatableDeallocate "
				  "_FortranAPointerAllocate for_alloc for_dealloc"))
		return CALLEE_ALLOCATES;
	if (starts_with_any(name,
			    "_gfortran_internal_pack _gfortran_internal_unpack _gfortran_spread "
			    "_gfortran_reshape _gfortran_cshift _gfortran_eoshift _gfortran_pack "
			    "_FortranAAssign _FortranACopyIn _FortranACopyOut _FortranASpread "
			    "_FortranAReshape _FortranACshift _FortranAEoshift _FortranAPack "
			    "_FortranATranspose for_array_copy"))
		return CALLEE_COPIES;
	return is_one_of(name, length, "memcpy memmove _intel_fast_memcpy") ? CALLEE_MOVES
									    : CALLEE_OTHER;
}

const struct check *check_of_callee(const char *symbol)
{
	static const struct check checks[] = {
		{.callees = "_ZSt21__glibcxx_assert_fail _ZSt20__replacement_assert",
		 .name = "-D_GLIBCXX_ASSERTIONS",
		 .off_flags = "-U_GLIBCXX_ASSERTIONS"},
		{.callees = "_gfortran_runtime_error_at",
		 .name = "-fcheck or -fbounds-check",
		 .off_flags = "-fcheck=no-all -fno-bounds-check"},
		{.callees = "__asan_report __asan_load __asan_store __tsan_read __tsan_write "
			    "__ubsan_handle __msan_warning",
		 .name = "-fsanitize",
		 .off_flags = "-fno-sanitize=all"},
		{.callees = "__assert_fail", .name = "assert()", .off_flags = "-DNDEBUG"},
	};
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		if (starts_with_any(symbol, checks[i].callees))
			return &checks[i];
	return NULL;
}
