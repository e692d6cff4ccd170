#include "names/libraries.h"

#include "base/kinds.h"
#include "base/text.h"

#include <stdio.h>

// The longest name that a file can have.
#define NAME_SIZE 256

/** Remove, in place, the hash that auditwheel and the like put in a name. False if there is none.
 */
static bool cut_hash(char *name)
{
	const size_t digits = 8;
	bool found = false;
	for (char *dash = name; (dash = strchr(dash, '-'));) {
		char *end = dash + 1 + strspn(dash + 1, "0123456789abcdef");
		if (end == dash + 1 + digits && (*end == '.' || *end == '-')) {
			memmove(dash, end, strlen(end) + 1);
			found = true;
		} else {
			dash++;
		}
	}
	return found;
}

/** Whether @name starts with one of @prefixes, once a packager's hash and prefix are removed. */
static bool is_called(const char *name, const char *prefixes)
{
	char plain[NAME_SIZE];
	snprintf(plain, sizeof plain, "%s", name);
	bool is_packaged = cut_hash(plain) || starts_with(plain, "libscipy_");
	if (starts_with_any(plain, prefixes))
		return true;
	// A last word such as _mpi or _omp marks a build of some other library, and is no name.
	char *word = is_packaged && starts_with(plain, "lib") ? strchr(plain, '_') : NULL;
	if (!word || starts_with_any(word, "_mpi _omp"))
		return false;
	char bare[NAME_SIZE];
	snprintf(bare, sizeof bare, "lib%s", word + 1);
	return starts_with_any(bare, prefixes);
}

bool library_is_glibc(const char *name)
{
	return is_called(name, "libc.so libc-2 libm.so libm-2 libmvec.so libmvec-2 ld-2 ld-linux "
			       "libpthread.so libpthread-2 libdl.so libdl-2 librt.so librt-2");
}

bool library_is_mpi(const char *name)
{
	return is_called(name, "libmpi. libmpi_ libmpich libmpifort libmpicxx libopen-pal "
			       "libopen-rte libpmi libmca_ mca_ pmix_mca_ libucp. libucs. "
			       "libuct. libuct_ libucm. libucc. libfabric libpsm libhcoll "
			       "libibverbs librdmacm libmlx libpals");
}

bool library_is_main_mpi(const char *name)
{
	return is_called(name, "libmpi.so libmpich.so libmpi_cray");
}

bool library_is_openmp(const char *name)
{
	return is_called(name,
			 "libgomp libomp. libomp- libomp_ libiomp libnvomp libcraymp libfjomp");
}

bool library_is_math(const char *name)
{
	return is_called(name, "libm. libm-2 libmvec libblas libcblas libopenblas liblapack "
			       "libscalapack libblis libflame libmkl libfftw libarmpl libamath "
			       "libimf libsvml libatlas libgsl libsci_ libamdlibm libflexiblas");
}

bool library_is_plain_blas(const char *name)
{
	return is_called(name, "libblas. libblas64. librefblas libflexiblas_netlib");
}

bool library_is_tuned_blas(const char *name)
{
	return is_called(name, "libopenblas libblis libmkl libarmpl libatlas libsatlas libtatlas "
			       "libsci_ libnvpl libessl");
}

bool library_is_io(const char *name)
{
	return is_called(name, "libhdf5 libnetcdf libpnetcdf libadios");
}

bool library_is_collector(const char *name)
{
	return is_called(name, "libcrossprof");
}

bool library_is_runtime(const char *name)
{
	return library_is_glibc(name) || library_is_collector(name) ||
	       is_called(name, "libstdc++ libc++ libgcc_s libgfortran libflang libFortran "
			       "libifcore libintlc");
}

bool library_is_known(const char *name)
{
	return library_is_mpi(name) || library_is_openmp(name) || library_is_math(name) ||
	       library_is_io(name) || library_is_runtime(name) ||
	       is_called(name, "libhwloc libevent libnuma libz. libquadmath libnss_ libudev");
}

bool module_may_be_program(const char *name)
{
	return *name && *name != '[' && !strstr(name, ".so.") && !ends_with(name, ".so") &&
	       !starts_with(name, "lib") && strcmp(name, NAME_UNKNOWN_MODULE) != 0 &&
	       !is_one_of(name, strlen(name), "kernel vmlinux NA") &&
	       strcmp(name, "SYSTEM CALL") != 0;
}

char *library_key(const char *whole)
{
	AUTO_FREE char *name = xstrdup(whole);
	if (strstr(name, ".so"))
		cut_hash(name);
	const char *suffix = strstr(name, ".so");
	while (suffix && suffix[3] && suffix[3] != '.')
		suffix = strstr(suffix + 1, ".so");
	if (!suffix)
		return xstrdup(name);
	if (starts_with(name, "ld-linux"))
		return xstrdup("ld.so");

	// A version before ".so" has a dot in it: libc-2.28, libopenblasp-r0.3.21.
	size_t length = (size_t)(suffix - name);
	const char *dash = memrchr(name, '-', length);
	if (dash && dash > name) {
		const char *version = dash + 1 + (dash[1] == 'r');
		if (count_digits(version) && version[count_digits(version)] == '.' &&
		    version + count_digits(version) < suffix &&
		    version + strspn(version, "0123456789.") > suffix)
			length = (size_t)(dash - name);
	}
	return xformat("%.*s.so", (int)length, name);
}
