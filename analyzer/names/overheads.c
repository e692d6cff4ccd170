#include "names/overheads.h"

#include "base/text.h"

/** Whether @symbol is one of the @names, without what glibc adds for its own use. */
static bool is_in_libc(const char *symbol, const char *names)
{
	if (starts_with(symbol, "__GI_"))
		symbol += strlen("__GI_");
	symbol += starts_with(symbol, "__") ? strspn(symbol, "_") : 0;
	if (starts_with(symbol, "libc_"))
		symbol += strlen("libc_");
	return is_one_of(symbol, strcspn(symbol, "@."), names);
}

static bool allocates(const char *symbol)
{
	// Placement new has the same prefixes as the others, and allocates nothing.
	if (starts_with_any(symbol, "_Znwm _Znam _ZdlPv _ZdaPv"))
		return !starts_with_any(symbol + strlen("_Znwm"), "Pv S_");
	return is_in_libc(symbol, "malloc calloc realloc free cfree memalign aligned_alloc "
				  "posix_memalign _int_malloc _int_free _mid_memalign tc_malloc "
				  "tc_free tc_new tc_newarray tc_delete tc_deletearray");
}

enum overhead overhead_of_call(const char *symbol)
{
	if (allocates(symbol))
		return OVERHEAD_ALLOCATOR;
	// An ordered loop waits for its turn in these calls, whatever its schedule.
	if (starts_with(symbol, "GOMP_loop_") && !strstr(symbol, "ordered") &&
	    (strstr(symbol, "_dynamic_") || strstr(symbol, "_runtime_")))
		return OVERHEAD_SCHEDULE;
	if (starts_with(symbol, "__kmpc_dispatch_next"))
		return OVERHEAD_SCHEDULE;
	if (starts_with_any(symbol,
			    "GOMP_critical_ __kmpc_critical __kmpc_end_critical omp_set_lock "
			    "omp_unset_lock omp_set_nest_lock omp_unset_nest_lock"))
		return OVERHEAD_LOCK;
	if (starts_with_any(symbol, "GOMP_atomic_ __kmpc_atomic_ __atomic_compare_exchange "
				    "__aarch64_cas __aarch64_ldadd"))
		return OVERHEAD_ATOMIC;
	if (starts_with(symbol, "GOMP_parallel_loop_") ||
	    is_one_of(symbol, strcspn(symbol, "@"), "GOMP_parallel __kmp_fork_call"))
		return OVERHEAD_FORK;
	return OVERHEAD_NONE;
}

bool symbol_unmaps(const char *symbol)
{
	return is_in_libc(symbol, "munmap brk sbrk madvise");
}

bool instruction_is_atomic(const char *text)
{
	return is_one_of(text, strcspn(text, " \t"), "lock") ||
	       starts_with_any(text, "cas ldadd stadd ldxr ldaxr stxr stlxr");
}

bool symbol_is_blas_routine(const char *symbol)
{
	size_t length = strlen(symbol);
	return length > 2 && strchr("sdcz", symbol[0]) && symbol[length - 1] == '_' &&
	       is_one_of(symbol + 1, length - 2,
			 "gemm symm hemm syrk herk syr2k her2k trmm trsm gemv gbmv symv hemv trmv "
			 "trsv ger geru gerc syr syr2 her her2 axpy dot dotc dotu nrm2 asum scal "
			 "rot swap copy");
}
