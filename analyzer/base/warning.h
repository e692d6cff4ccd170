// Something that the user should know of a result. It is kept in parts, so that no code has to read
// a sentence to learn what it is about.
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct warning {
	char *kind;    // a stable word, such as "missing_ranks"
	char *subject; // the file or event that it concerns, where there can be several; or NULL
	char *cause;   // a sentence that starts in lower case
	char *remedy;  // sentences, or NULL
};

typedef ARRAY(struct warning) warning_list;

void warning_list_fini(warning_list *warnings);

/** Append a warning with the formatted cause. The result is valid until the next is added. */
struct warning *warning_add(warning_list *warnings, const char *kind, const char *format, ...)
	ERROR_FORMAT(3);

// The next functions amend @warning, and return it.
struct warning *warning_advise(struct warning *warning, const char *remedy);
struct warning *warning_about(struct warning *warning, const char *subject);

/** The cause and the remedy as one text, for the caller to free. */
char *warning_text(const struct warning *warning);
