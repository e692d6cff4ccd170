// Which builds run with the stand-in for the compiler, and leading their commands into their copies
// of the project. compiler/variables.h and compiler/project_copy.h have the rules.
#pragma once

#include "sweep/shell.h"
#include "sweep/state.h"

bool build_uses_stand_in(const struct plan_build *build);

/** The value of the variable @name in @build, or "". */
const char *build_variable(const struct plan_build *build, const char *name);

/** Copy the project for @build. *@project is its real path, for the caller to free. */
struct error *private_copy_make(const struct sweep_state *state, uint32_t build, char **project);

/** Make @command start in the copy, if @build has one. @strings keeps what the command needs. */
void private_copy_enter(const struct sweep_state *state, uint32_t build, struct interner *strings,
			struct shell_command *command);
