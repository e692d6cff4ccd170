// Telling a launcher's own options from the arguments of the programs that it starts, which must
// never be read or changed. This serves Open MPI's launchers and Hydra.
#pragma once

#include <stdbool.h>

/** Whether @word is one of the space-separated options @names, with any number of dashes. */
bool option_is(const char *word, const char *names);

/** The launcher's next option after @word, which is its name or an option; or NULL. */
char **option_next(char **word);

#define EACH_OPTION(option, argv) for (char **option = (argv); ((option) = option_next(option));)
