// Which flags a compilation gets.
//
// The variant's come after the project's, and so win. If they name a level, the project's levels
// and targets are dropped; if they name only a target, its targets are.
#pragma once

#include "compiler/command.h"

/** The flags for the source @file: its line in @file_flags, or else @flags. The caller frees them.
 */
char *flags_for_file(const char *file, const char *flags, const char *file_flags);

/**
 * Split a @line of FILE_FLAGS_VARIABLE in place, and return its flags; or NULL if it has no colon.
 * *@file is empty for a blank line.
 */
char *file_flags_split(char *line, char **file);

bool flag_is_level(const char *flag);
bool flag_is_target(const char *flag);

/** Whether the project's @flag gives way to the @variant's flags. */
bool flag_is_displaced(const char *flag, const struct compiler_command *variant);

/** Whether a program means the same without the project's @flag, which a compiler refuses. */
bool flag_is_dispensable(const char *flag);

/** How a compiler of @family spells another compiler's @flag. */
const char *flag_translate(const char *flag, const char *family);

/** The flags that make a compiler of @family write debug data and optimisation records. */
const char *flags_for_records(const char *family, enum language language);
