// The rules learnt so far, by location, shared by all threads. Reading takes no lock.
#pragma once

#include "sigsafe/modules.h"
#include "sigsafe/rule.h"

/** The rule at @address, which is @location in @module. False if it cannot be had at present. */
bool rule_cache_get(const struct module *module, uintptr_t address, uint64_t location,
		    uint8_t granules, struct rule *rule);
