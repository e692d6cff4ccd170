// We reserve far more addresses than we use. mlockall() would hold them all against the user's
// limit, or make them resident, so the rest of the process is locked mapping by mapping instead.

#include "count/counter.h"

#include "sigsafe/sys.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// The pool and the list of samples are shared. Such mappings never merge with their neighbours.
#define MAX_SHARED 2

static uintptr_t shared_starts[MAX_SHARED];

void *memory_reserve(size_t size, bool is_shared)
{
	long memory =
		SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
		    (is_shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory >= 0 && is_shared)
		shared_starts[shared_starts[0] != 0] = (uintptr_t)memory;
	return memory < 0 ? NULL : (void *)memory;
}

/** Whether the mapping from @start to @end holds counters, samples or copies. */
static bool is_ours(uintptr_t start, uintptr_t end)
{
	// The spare counters are static, and their middle lies in a mapping with nothing else of
	// note.
	const uint64_t *spare = count_arch_spare_counters();
	bool is_found = spare && (uintptr_t)(spare + COUNT_MAX_COUNTERS / 2) - start < end - start;
	for (uint32_t module = 0; module < plan->module_count; module++)
		is_found |= (uintptr_t)installed[module].code == start;
	return is_found || start == shared_starts[0] || start == shared_starts[1];
}

/** Lock each of the program's mappings that @maps lists. Returns 0 or an errno. */
static int lock_mappings(FILE *maps, int flags)
{
	char line[PATH_MAX + 256];
	int failure = 0;
	// getline() would allocate with the program's malloc(), whereas our free() is glibc's.
	while (!failure && fgets(line, sizeof line, maps)) {
		char *rest;
		uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
		if (is_ours(start, end) || strstr(line, "[vsyscall]"))
			continue;
		// Like mlockall(), this fails only at the limit, and not for what cannot be made
		// resident, such as a guard page.
		failure = (int)-SYS(mlock2, start, end - start, MLOCK_ONFAULT);
		if (!failure && !(flags & MCL_ONFAULT))
			SYS(mlock, start, end - start);
	}
	return failure;
}

EXPORTED int mlockall(int flags)
{
	const int known_flags = MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT;
	int saved_errno = errno;
	FILE *maps = plan && flags & MCL_CURRENT && !(flags & ~known_flags)
			     ? fopen("/proc/self/maps", "re")
			     : NULL;
	if (!maps)
		return ORIGINAL(mlockall)(flags);
	// This call comes first, since it unlocks what is mapped now.
	int failure = (int)-(flags & MCL_FUTURE ? SYS(mlockall, flags & ~MCL_CURRENT) : 0);
	if (!failure && (failure = lock_mappings(maps, flags)))
		SYS(munlockall);
	fclose(maps);
	errno = failure ? failure : saved_errno;
	return failure ? -1 : 0;
}
