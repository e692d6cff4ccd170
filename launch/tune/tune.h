// `crossprof tune`: the search for the fastest build that is right.
//
//	tweak_table.c	the choices, by compiler and processor; tweaks.c picks those that the
//			baseline's profile (program.c) makes relevant
//	race.c		decides what to try next, with model.c and bisect.c. They see only numbers.
//	lab.c		builds and runs for them: recipe.c spells a candidate as a sweep's variant,
//			and trial.c has the sweep's own runner make it
//	confirm.c	measures the winner afresh
//	account.c	says what was found, for `compare`; best_file.c writes it as a sweep file
#pragma once

#include "sweep/plan.h"

/**
 * Search from the variants of @plan, in the claimed @folder, for at most @budget_s, which may be
 * INFINITY. Signals must be held. *@is_stopped tells that a signal, and not the budget, ended it.
 */
struct error *tune_search(const struct plan *plan, const char *folder, double budget_s,
			  bool *is_stopped);
