// Learning a rule from libunwind, which interprets the unwind tables.
//
// libunwind is run in its remote mode, on accessors of ours. It takes one step from made-up
// registers, each holding a tag of its own, and each stack read is answered by a further tag. The
// tags in the result then show where every value came from. No real stack is read.
//
// Its local mode would lock, allocate and keep a pipe open.
#pragma once

#include "sigsafe/modules.h"
#include "sigsafe/rule.h"
#include "sigsafe/sys.h"

#include <libunwind.h>

/** libunwind's entry points, looked up in a private copy. */
struct libunwind {
	__typeof__(unw_create_addr_space) *create_addr_space;
	__typeof__(unw_set_caching_policy) *set_caching_policy;
	__typeof__(unw_init_remote) *init_remote;
	__typeof__(unw_step) *step;
	__typeof__(unw_get_reg) *get_reg;
	int (*search_unwind_table)(unw_addr_space_t, unw_word_t, void *, unw_proc_info_t *, int,
				   void *);
};

/** Returns false unless @library gives the right rule for a known place. Modules must be known. */
bool unwind_rules_init(const struct libunwind *library);

/** Stand in for libunwind's abort(). The address in hand gets no rule, and the program lives. */
void unwind_rules_abandon(void);

/**
 * Take the lock that lets one thread at a time derive rules. Returns false if another thread keeps
 * it for too long, or there is no libunwind.
 */
bool unwind_rules_lock(void);
void unwind_rules_unlock(void);

/**
 * Derive the rule at @address for vectors of @granules. The address is an instruction's first byte,
 * or if @is_caller the last byte of a call. Call this with the lock held. Returns false if the
 * tables cannot be read at present.
 */
bool unwind_rules_derive(struct module *module, uintptr_t address, bool is_caller, uint8_t granules,
			 struct rule *rule);

/** Bracket dlclose(), during which no module's tables are read in place. */
void unwind_rules_unloading_begin(void);
void unwind_rules_unloading_end(void);

void unwind_rules_reset_after_fork(void);
