// Comparing demangled C++ names, which compilers spell and number in their own ways.
#pragma once

#include "base/memory.h"

/** @name without the spacing and spellings in which compilers differ. The caller frees it. */
char *cxx_name_key(const char *name);

bool cxx_mentions_lambda(const char *name);

/** Whether a class that the debug data calls @name, which may be NULL, can be a lambda's. */
bool cxx_may_name_closure(const char *name);

/**
 * @name with each lambda replaced by "{lambda}", or NULL if it has none. The lambdas' numbers are
 * appended to @numbers, unless that is NULL. The caller frees the result.
 */
char *cxx_erase_lambdas(const char *name, index_list *numbers);

// The functions below read the structure of a demangled name. An operator's signs do not count as
// brackets.

/** The length of a name such as "operator<" at @at, or 0. */
size_t cxx_operator_length(const char *at);

/** The text after the bracket that closes the one at @open, or NULL if none does. */
const char *cxx_skip_brackets(const char *open);

/** The first @mark in @text outside any brackets, and before one closes; or NULL. */
const char *cxx_find_outside_brackets(const char *text, const char *mark);

/** The qualified name and parameters of the function @name. */
const char *cxx_after_return_type(const char *name);

/**
 * List where each of the function @name's own template arguments ends, as an offset in @name. The
 * last ends at the closing bracket.
 */
void cxx_list_own_arguments(const char *name, index_list *ends);
