// The ELF files mapped in the process, in a table that handlers read without a lock.
//
// The table only grows, so a module's number names one file for the life of the process, whatever
// is mapped at its address later. It is filled from /proc when an unknown address turns up. The
// loader is never asked, and dlopen() is not wrapped, which would change its search path.
//
// Unloading begins a new generation. A module counts as mapped only if a scan has seen it in the
// present one, or if it can never be unloaded. The libraries that were there at the start have
// generations of their own, which end only when one of them goes. Otherwise the plugins that
// MPI_Init unloads would leave libm and OpenMP unknown just as the threads start, and a handler
// cannot scan while a starting thread holds the I/O lock.
#pragma once

#include "sigsafe/io_lock.h"
#include "sigsafe/module.h"

#include <stdatomic.h>

/** The modules that one thread met lately. Zeroed memory is empty. */
struct module_cache {
	struct module *recent[8];
	unsigned next;
};

/** Make the first scan. The modules that hold the @count addresses in @permanent never go away. */
bool modules_init(const uintptr_t *permanent, size_t count);

/** Note, straight after modules_init(), that the loader lists an object with @bias. */
void modules_note_loaded(uintptr_t bias);

/** The mapped module whose code holds @address, as far as the table knows. */
struct module *modules_find(struct module_cache *cache, uintptr_t address);

/**
 * Find the module that holds @address, scanning if need be. *@found is NULL for an address in no
 * module. Returns false if a scan is needed and an IMPATIENT caller cannot make one now.
 */
bool modules_resolve(struct module_cache *cache, uintptr_t address, enum patience patience,
		     struct module **found);

/** Returns @address as a location, and marks @module, which may be NULL, as used. */
static inline uint64_t module_locate(struct module *module, uintptr_t address)
{
	if (!module)
		return raw_location(RAW_MODULE_UNKNOWN, 0);
	if (!atomic_load_explicit(&module->used, memory_order_relaxed))
		module->used = true;
	return raw_location(module->number, address - module->layout.bias);
}

/** Note that a library has been unloaded, which may be one that was there @from_start. */
void modules_next_generation(bool from_start);

/** This rises whenever a library is unloaded. */
extern atomic_uint modules_generation;

// Call these with the I/O lock held. Iteration starts from NULL.
struct module *modules_next(struct module *previous);
struct module *modules_next_unwritten(struct module *previous); // The module is marked as written.
void modules_forget_written(void);
