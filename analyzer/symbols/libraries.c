#include "symbols/libraries.h"

#include "base/text.h"

bool library_is_glibc(const char *name)
{
	return starts_with_any(name,
			       "libc.so libc-2 libm.so libm-2 libmvec.so libmvec-2 ld-2 ld-linux "
			       "libpthread.so libpthread-2 libdl.so libdl-2 librt.so librt-2");
}

bool library_is_mpi(const char *name)
{
	return starts_with_any(name, "libmpi. libmpi_ libmpich libmpifort libmpicxx libopen-pal "
				     "libopen-rte libpmi libmca_ mca_ pmix_mca_ libucp. libucs. "
				     "libuct. libuct_ libucm. libucc. libfabric libpsm libhcoll "
				     "libibverbs librdmacm libmlx libpals");
}

bool library_is_openmp(const char *name)
{
	return starts_with_any(name, "libgomp libomp. libomp- libomp_ libiomp libnvomp libcraymp");
}

bool library_is_math(const char *name)
{
	return starts_with_any(name,
			       "libm. libm-2 libmvec libblas libcblas libopenblas liblapack "
			       "libscalapack libblis libflame libmkl libfftw libarmpl libamath "
			       "libimf libsvml libatlas libgsl libsci_ libamdlibm libflexiblas");
}

bool library_is_io(const char *name)
{
	return starts_with_any(name, "libhdf5 libnetcdf libpnetcdf libadios");
}

bool library_is_runtime(const char *name)
{
	return library_is_glibc(name) ||
	       starts_with_any(name, "libstdc++ libc++ libgcc_s libgfortran libflang libFortran "
				     "libifcore libintlc libcrossprof");
}
