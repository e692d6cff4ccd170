// The account of a search that its folder keeps: what to use, and all that was tried.
#pragma once

#include "tune/confirm.h"

/** Fill the zeroed @tuning. It borrows its strings from the arguments. */
void account_fill(struct stored_tuning *tuning, struct lab *lab,
		  const struct confirmation *confirmation);
