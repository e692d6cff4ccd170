#include "finish/category.h"

#include "base/text.h"
#include "symbols/libraries.h"

#include <ctype.h>

const char *const category_names[] = {"Application", "MPI", "OpenMP", "Math",
				      "Memory",      "I/O", "System", "Other"};

char *mpi_call_name(const char *symbol)
{
	// Open MPI's calls may jump to these, and leave no frame of their own.
	if (is_one_of(symbol, strlen(symbol), "ompi_mpi_init ompi_mpi_finalize"))
		symbol += strlen("ompi_");
	symbol += starts_with_any(symbol, "PMPI_ pmpi_");
	if (!starts_with_any(symbol, "MPI_ mpi_"))
		return NULL;

	char *name = xstrndup(symbol, strcspn(symbol, "@."));
	for (size_t i = 0; name[i]; i++)
		name[i] = (char)(i <= strlen("MPI_") ? toupper((unsigned char)name[i])
						     : tolower((unsigned char)name[i]));
	static const char *const bindings[] = {"_", "_", "_f08ts", "_f08", "_fts", "_f"};
	for (size_t i = 0; i < COUNT_OF(bindings); i++)
		if (ends_with(name, bindings[i]))
			name[strlen(name) - strlen(bindings[i])] = '\0';
	return name;
}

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

enum category category_of(const struct profile *profile, const struct profile_function *function)
{
	const struct profile_module *module = &profile->modules.items[function->module];
	const char *library = base_name(module->path);
	// By name, since the modules of an imported table have no kind.
	if (strcmp(library, NAME_UNKNOWN_MODULE) == 0)
		return CATEGORY_OTHER;
	if (module->kind == MODULE_VDSO || is_one_of(library, strlen(library), "kernel [vdso]") ||
	    strcmp(function->name, NAME_UNKNOWN_KERNEL) == 0)
		return CATEGORY_SYSTEM;
	// The names find these libraries when they are linked in statically.
	if (library_is_mpi(library) ||
	    starts_with_any(function->name, "MPI_ PMPI_ pmpi_ MPIR_ MPID ompi_ opal_ pmix_") ||
	    (function->aliases && strstr(function->aliases, "pmpi_")))
		return CATEGORY_MPI;
	if (library_is_openmp(library) || starts_with_any(function->name, "GOMP_ gomp_ __kmp") ||
	    (starts_with(function->name, "_Z") && strstr(function->name, "kmp_")))
		return CATEGORY_OPENMP;
	if (library_is_math(library))
		return CATEGORY_MATH;
	if (library_is_io(library))
		return CATEGORY_IO;
	if (library_is_runtime(library))
		return runtime_category(function->name);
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
