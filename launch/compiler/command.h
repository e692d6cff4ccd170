// A compiler's command line, taken apart. All the compilers that are served follow gcc's syntax.
#pragma once

#include "base/buffer.h"
#include "base/kinds.h"

enum argument_kind {
	ARGUMENT_FLAG,
	ARGUMENT_SOURCE,
	ARGUMENT_INPUT,    // any other file, such as an object
	ARGUMENT_LINKER,   // a flag that only the linker takes
	ARGUMENT_OUTPUT,   // -o
	ARGUMENT_LANGUAGE, // -x
	ARGUMENT_ACTION,   // -c and the like, and flags that write dependencies
};

struct argument {
	enum argument_kind kind;
	char *word;
	char *value;                 // the next word, if it belongs to this one; or NULL
	enum language language;      // of a source
	const char *forced_language; // what -x said before a source, or NULL
};

typedef ARRAY(struct argument) argument_list;

struct compiler_command {
	argument_list arguments;
	const char *output; // or NULL
	uint32_t sources;
	bool has_inputs; // Without any, the command is a question such as --version.
	bool reads_stdin;
	bool links;
	bool makes_code; // It does more than preprocess or check.
};

/** Take @words apart. A word such as @FILE stands for the words in that file. */
void compiler_command_init(struct compiler_command *command, const string_list *words);
void compiler_command_fini(struct compiler_command *command);

/** Add the words of @text, with quotes and backslashes as in a shell. */
void flags_split(const char *text, string_list *words);

/** Add @argument to @text as shell words. */
void argument_print(const struct argument *argument, struct buffer *text);

/** Whether a compiler's @message has @flag, or its part up to `=`, as a word of its own. */
bool message_names_flag(const char *message, const char *flag);
