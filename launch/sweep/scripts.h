// The shell commands in a sweep file.
#pragma once

#include "sweep/document.h"

/** The shell commands of a build and its runs. Each is NULL if there is none. */
struct scripts {
	const char *setup;
	const char *build;
	const char *run;
};

/** Set *@script to the command at @key, or to NULL if that is empty. An absent key changes nothing.
 */
struct error *script_read(struct document *document, const struct node *mapping, const char *key,
			  const char **script);

/** Take the commands that @mapping has, and leave the others as they are. */
struct error *scripts_read(struct document *document, const struct node *mapping,
			   struct scripts *scripts);

/** Whether @script has the word @name. */
bool script_mentions(const char *script, const char *name);
