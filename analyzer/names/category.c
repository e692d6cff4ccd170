#include "names/category.h"

#include "base/text.h"
#include "names/libraries.h"

const char *const category_names[] = {"Application", "MPI", "OpenMP", "Math",
				      "Memory",      "I/O", "System", "Other"};

static enum category runtime_category(const char *symbol)
{
	if (starts_with_any(symbol, "_Znw _Zna _Zdl _Zda"))
		return CATEGORY_MEMORY;
	if (starts_with_any(symbol,
			    "_IO_ _gfortran_st_ _gfortran_transfer_ _FortranAio _ZNSo _ZNSi"))
		return CATEGORY_IO;
	if (starts_with(symbol, "__GI_"))
		symbol += strlen("__GI_");
	symbol += strspn(symbol, "_");
	if (starts_with(symbol, "libc_"))
		symbol += strlen("libc_");
	size_t length = strcspn(symbol, "_@");
	if (is_one_of(symbol, length,
		      "malloc calloc realloc free cfree memalign aligned int memcpy "
		      "memmove memset mempcpy bzero mmap mmap64 munmap brk sbrk") ||
	    starts_with(symbol, "posix_memalign"))
		return CATEGORY_MEMORY;
	if (is_one_of(symbol, length,
		      "read write pread pwrite pread64 pwrite64 readv writev open "
		      "open64 openat close fsync fopen fclose fread fwrite fflush fgets "
		      "fputs puts printf fprintf vfprintf fscanf"))
		return CATEGORY_IO;
	return CATEGORY_SYSTEM;
}

enum category category_of(struct code_name name)
{
	if (strcmp(name.library, NAME_UNKNOWN_MODULE) == 0)
		return CATEGORY_OTHER;
	if (is_one_of(name.library, strlen(name.library), "kernel [vdso]") ||
	    strcmp(name.symbol, NAME_UNKNOWN_KERNEL) == 0)
		return CATEGORY_SYSTEM;
	// The symbols find these libraries when they are linked in statically.
	if (library_is_mpi(name.library) ||
	    starts_with_any(name.symbol, "MPI_ PMPI_ pmpi_ MPIR_ MPID_ MPIDI_ MPIDIG_ MPIDIU_ "
					 "MPIDU_ ompi_ opal_ pmix_") ||
	    (name.aliases && strstr(name.aliases, "pmpi_")))
		return CATEGORY_MPI;
	// Time in counting MPI's calls is no work of the program's.
	if (starts_with(name.library, "libcrossprof") &&
	    starts_with_any(name.symbol, "crossprof_MPI_ messages_"))
		return CATEGORY_MPI;
	if (library_is_openmp(name.library) || starts_with_any(name.symbol, "GOMP_ gomp_ __kmp") ||
	    (starts_with(name.symbol, "_Z") && strstr(name.symbol, "kmp_")))
		return CATEGORY_OPENMP;
	if (library_is_math(name.library) ||
	    starts_with_any(name.symbol, "__libm_ __svml_ mkl_ fftw_ fftwf_ bli_ blas_thread_"))
		return CATEGORY_MATH;
	if (starts_with_any(name.symbol, "__intel_ _intel_fast_") && strstr(name.symbol, "_mem"))
		return CATEGORY_MEMORY;
	if (library_is_io(name.library))
		return CATEGORY_IO;
	if (library_is_runtime(name.library))
		return runtime_category(name.symbol);
	return CATEGORY_APPLICATION;
}

enum category category_within(enum category caller, enum category own)
{
	if (caller == CATEGORY_MPI)
		return CATEGORY_MPI;
	bool serves_caller = own == CATEGORY_SYSTEM || own == CATEGORY_MEMORY || own == CATEGORY_IO;
	bool is_service = caller != CATEGORY_APPLICATION && caller != CATEGORY_SYSTEM &&
			  caller != CATEGORY_OTHER;
	return serves_caller && is_service ? caller : own;
}
