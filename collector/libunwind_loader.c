#include "libunwind_loader.h"

#include "sigsafe/probe.h"
#include "sigsafe/process.h"

#include <dlfcn.h>

// libunwind.h turns each name into that of the processor's remote-mode function.
#define QUOTE(name) #name
#define LOOK_UP(library, name) dlsym(library, QUOTE(name))

static bool load(const char *name)
{
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	if (!library)
		return false;
	struct libunwind unw = {
		.create_addr_space = LOOK_UP(library, unw_create_addr_space),
		.set_caching_policy = LOOK_UP(library, unw_set_caching_policy),
		.init_remote = LOOK_UP(library, unw_init_remote),
		.step = LOOK_UP(library, unw_step),
		.get_reg = LOOK_UP(library, unw_get_reg),
		.search_unwind_table = LOOK_UP(library, UNW_OBJ(dwarf_search_unwind_table)),
	};
	return unw.create_addr_space && unw.set_caching_policy && unw.init_remote && unw.step &&
	       unw.get_reg && unw.search_unwind_table && probe_init(&unw);
}

void libunwind_load(void)
{
	sys_sigset mask = sys_block_signals();
	bool loaded = load(LIBUNWIND_FOLDER "/" LIBUNWIND_SONAME) || load(LIBUNWIND_SONAME);
	if (!loaded)
		facts_add(&process.facts, "missing", LIBUNWIND_SONAME);
	dlerror(); // the program must not find an error of ours
	sys_restore_signals(mask);
}
