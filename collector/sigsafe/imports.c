#include "sigsafe/imports.h"

#include "sigsafe/unwind_rules.h"

#include <string.h>

static long fail(void)
{
	return -1;
}

/** This function replaces libunwind's locks and signal masks. Only one thread at a time is in
 * libunwind, and it has every signal blocked. */
static long succeed(void)
{
	return 0;
}

/** This storage stands in for libunwind's errno and thread-local variables. */
static void *scratch(void)
{
	static _Alignas(16) char storage[256];
	return storage;
}

/** libunwind allocates a few blocks as it starts, and then draws on its own pools. */
static void *allocate_array(size_t count, size_t size)
{
	return sys_allocate(count * size);
}

static long map(void *address, size_t size, int protection, int flags, int fd, long offset)
{
	void *memory = fd < 0 ? sys_allocate(size) : NULL;
	return memory ? (long)memory : -1;
}

static long page_size(void)
{
	return (long)sys_page_size;
}

void *import_address(const char *name, bool weak)
{
	static const struct {
		const char *name;
		void *address;
	} imports[] = {
		{"memcpy", memcpy},
		{"__memcpy_chk", memcpy},
		{"memmove", memmove},
		{"__memmove_chk", memmove},
		{"memset", memset},
		{"__memset_chk", memset},
		{"memcmp", memcmp},
		{"memchr", memchr},
		{"strlen", strlen},
		{"strcmp", strcmp},
		{"malloc", sys_allocate},
		{"calloc", allocate_array},
		{"mmap", map},
		{"mmap64", map},
		{"getpagesize", page_size},
		{"sysconf", page_size},
		{"__errno_location", scratch},
		{"__tls_get_addr", scratch},
		{"pthread_mutex_lock", succeed},
		{"pthread_mutex_unlock", succeed},
		{"sigprocmask", succeed},
		{"pthread_sigmask", succeed},
		{"abort", unwind_rules_abandon},
		{"__assert_fail", unwind_rules_abandon},
		{"__stack_chk_fail", unwind_rules_abandon},
	};
	for (size_t i = 0; i < sizeof imports / sizeof *imports; i++)
		if (strcmp(imports[i].name, name) == 0)
			return imports[i].address;
	return weak ? NULL : fail;
}
