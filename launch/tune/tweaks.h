// The tweaks of one search: the remedies of the baseline's findings, and then those rows of the
// table that the program makes relevant and that work on this machine.
#pragma once

#include "tune/program.h"
#include "tune/tweak_table.h"

struct tweaks {
	ARRAY(struct tweak) list;
	ARRAY(const char *) left_out; // What may change results, where there is no `check`.
	ARRAY(const char *) refused;  // Sentences on the compilers that cannot build the program.
	struct interner strings;
	struct map spellings; // These are the answers of tweaks_spell(), as numbers of strings.
};

/** @notes are of the baseline's build. */
void tweaks_init(struct tweaks *tweaks, const struct program *program,
		 const struct compiler_notes *notes, bool has_check);
void tweaks_fini(struct tweaks *tweaks);

/**
 * The flags of @tweak for the build with @notes, if it were made with @toolchain, or with its own
 * compilers if that is NULL. NULL if they would be pointless, or no compiler of it accepts them.
 */
const char *tweaks_spell(struct tweaks *tweaks, const struct tweak *tweak,
			 const struct compiler_notes *notes, const char *toolchain);

/** The flags in @notes that choose the processor and that all sources have. */
const char *tweaks_own_target(struct tweaks *tweaks, const struct compiler_notes *notes);
