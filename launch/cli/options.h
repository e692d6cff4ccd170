// The command line. One table for each command drives both its parsing and its help.
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>

struct option_spec {
	const char *name;  // "--rate"
	const char *alias; // "-o", or NULL
	const char *value; // its name in the help; NULL for a flag; in brackets if it is optional
	const char *help;  // NULL hides it
};

#define MAX_OPTION_TABLES 5

struct arguments;

struct command {
	const char *name; // as typed, program included
	const char *summary;
	const char *example;
	const char *usage;
	const char *details;
	const struct option_spec *options[MAX_OPTION_TABLES]; // each ends with a zeroed entry
	bool takes_command; // the first word that is no option starts another program's line
	uint32_t own_words; // the words that come before the other program's line
	int (*run)(const struct arguments *);
};

struct given_option {
	const char *name;
	const char *value;
};

struct arguments {
	const struct command *command;
	ARRAY(struct given_option) options;
	ARRAY(char *) words; // followed by NULL
};

/** Parse @argv, the words after the command's name. Call arguments_fini() whatever the result. */
struct error *arguments_init(struct arguments *arguments, const struct command *command,
			     char **argv);
void arguments_fini(struct arguments *arguments);

/** Parse @argv, and run the command or print its help. */
int command_main(const struct command *command, char **argv);

/** The last value given to the option; "" for a flag; NULL if it was not given. */
const char *option_value(const struct arguments *arguments, const char *name);

// Each leaves *@value as it is when the option was not given.
struct error *option_whole_number(const struct arguments *arguments, const char *name, uint32_t low,
				  uint32_t high, uint32_t *value);
struct error *option_percentage(const struct arguments *arguments, const char *name, double *value);
struct error *option_choice(const struct arguments *arguments, const char *name,
			    const char *const *choices, size_t count, int *value);

/** Like option_choice(), but for @text, a part of the option's value, which may be NULL. */
struct error *option_value_choice(const char *name, const char *text, const char *const *choices,
				  size_t count, int *value);

/** Print @error as wrong usage. */
int usage_error(const struct arguments *arguments, struct error *error);
