#include "compiler/command.h"

#include "base/files.h"
#include "base/text.h"
#include "names/files.h"

#include <ctype.h>

#define MAX_RESPONSE_SIZE (16 << 20)
#define MAX_RESPONSE_DEPTH 8

#define FLAGS_WITH_VALUE                                                                           \
	"-o -x -I -D -U -L -l -J -B -T -u -z -e -MF -MT -MQ -MJ -include -imacros -isystem "       \
	"-iquote -idirafter -isysroot -iprefix -include-pch --sysroot --param -Xlinker -Xclang "   \
	"-Xflang -Xassembler -Xpreprocessor -mllvm -mmlir -target -module -module-dir -rpath "     \
	"-dumpbase -dumpdir -fintrinsic-modules-path -fp-model -align -assume -convert -check "    \
	"-warn -real-size -integer-size -diag-disable -tp -soname"

#define LANGUAGE_NAMES "c c++ f77 f95 none assembler cpp-output"

static bool is(const char *word, const char *words)
{
	return is_one_of(word, strlen(word), words);
}

void flags_split(const char *text, string_list *words)
{
	while (*(text += strspn(text, " \t\r\n"))) {
		struct buffer word = {0};
		for (char quote = '\0'; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
			if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote = quote ? '\0' : *text;
			else if (*text == '\\' && quote != '\'' && text[1])
				buffer_add_char(&word, *++text);
			else
				buffer_add_char(&word, *text);
		}
		ARRAY_PUSH(words, buffer_take(&word));
	}
}

static void expand(const string_list *words, int depth, string_list *expanded)
{
	ARRAY_EACH(word, words) {
		AUTO_CLOSE int regular = **word == '@' && depth < MAX_RESPONSE_DEPTH
						 ? file_open_regular(*word + 1)
						 : -1;
		AUTO_BUFFER struct buffer text = {0};
		struct error *error =
			regular < 0 ? NULL : file_read(*word + 1, MAX_RESPONSE_SIZE, &text);
		AUTO(string_list_fini) string_list inner = {0};
		flags_split(buffer_text(&text), &inner);
		if (regular < 0 || error)
			ARRAY_PUSH(expanded, xstrdup(*word));
		else
			expand(&inner, depth + 1, expanded);
		error_free(error);
	}
}

static enum language language_of_source(const char *word, const char *forced)
{
	if (!forced)
		return language_of_file(word);
	return is(forced, "c")                      ? LANGUAGE_C
	       : is(forced, "c++")                  ? LANGUAGE_CXX
	       : starts_with_any(forced, "f77 f95") ? LANGUAGE_FORTRAN
						    : LANGUAGE_UNKNOWN;
}

static enum argument_kind kind_of_flag(const char *word)
{
	// Intel's -xHost and -openmp are neither a language nor an output.
	if (is(word, "-x") || (starts_with(word, "-x") && is(word + 2, LANGUAGE_NAMES)))
		return ARGUMENT_LANGUAGE;
	if (starts_with(word, "-o") && !starts_with_any(word, "-openmp -opt- -offload"))
		return ARGUMENT_OUTPUT;
	if (is(word, "-c -S -E -M -MM -MD -MMD -MP -fsyntax-only") ||
	    starts_with_any(word, "-MF -MT -MQ"))
		return ARGUMENT_ACTION;
	if (starts_with_any(word, "-l -L -Wl, -fuse-ld= -static") ||
	    is(word, "-Xlinker -shared -rdynamic -pie -no-pie -s -T -u -z -e -rpath -soname"))
		return ARGUMENT_LINKER;
	return ARGUMENT_FLAG;
}

void compiler_command_init(struct compiler_command *command, const string_list *given)
{
	*command = (struct compiler_command){.links = true, .makes_code = true};
	AUTO(string_list_fini) string_list words = {0};
	expand(given, 0, &words);
	const char *forced = NULL;
	for (uint32_t i = 0; i < words.count; i++) {
		char *word = TAKE(words.items[i]);
		struct argument argument = {.word = word};
		if (*word != '-' || !word[1]) {
			argument.language = language_of_source(word, forced);
			argument.forced_language = forced;
			argument.kind = argument.language ? ARGUMENT_SOURCE : ARGUMENT_INPUT;
			command->sources += argument.kind == ARGUMENT_SOURCE;
			command->has_inputs = true;
			command->reads_stdin |= is(word, "- /dev/stdin");
		} else {
			argument.kind = kind_of_flag(word);
		}
		if (is(word, FLAGS_WITH_VALUE) && i + 1 < words.count) {
			i++;
			argument.value = TAKE(words.items[i]);
		}
		if (argument.kind == ARGUMENT_OUTPUT)
			command->output = argument.value ? argument.value : word + 2;
		if (argument.kind == ARGUMENT_LANGUAGE) {
			forced = argument.value ? argument.value : word + 2;
			forced = is(forced, "none") ? NULL : forced;
		}
		command->makes_code &= !is(word, "-E -M -MM -fsyntax-only -###");
		command->links &= command->makes_code && !is(word, "-c -S");
		ARRAY_PUSH(&command->arguments, argument);
	}
}

void compiler_command_fini(struct compiler_command *command)
{
	ARRAY_EACH(argument, &command->arguments) {
		free(argument->word);
		free(argument->value);
	}
	free(command->arguments.items);
}

void argument_print(const struct argument *argument, struct buffer *text)
{
	buffer_separate(text, " ");
	buffer_add_shell_word(text, argument->word);
	if (argument->value) {
		buffer_add_char(text, ' ');
		buffer_add_shell_word(text, argument->value);
	}
}

static bool continues_flag(char c)
{
	return isalnum((unsigned char)c) || c == '-' || c == '_';
}

bool message_names_flag(const char *message, const char *flag)
{
	AUTO_FREE char *name = xstrndup(flag, strcspn(flag, "="));
	for (const char *at = message; *name && (at = strstr(at, name)); at++)
		if ((at == message || !continues_flag(at[-1])) && !continues_flag(at[strlen(name)]))
			return true;
	return false;
}
