// Finding the places at which control may enter the counted functions of a module.
//
// The whole module is searched, since a function's cold part, a hand-written neighbour or a table
// that only they use may lead into its middle. An entry too many costs a probe. One that is missed
// costs counts, and never harms the program.
#pragma once

#include "count/blocks.h"

/** With this set, as by the tests of harmlessness, no jump table or exception table is read. */
#define IGNORE_TABLES_VARIABLE "CROSSPROF_TEST_IGNORE_TABLES"

/**
 * Add the entries of @functions, which all lie in @module and must not be empty. @margins holds the
 * disassembled code on either side of them, from which short jumps may come.
 */
void entries_find(const counted_function_list *functions, const struct resolver_module *module,
		  const hot_function_list *margins);
