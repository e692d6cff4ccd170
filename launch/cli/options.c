#include "cli/options.h"

#include "base/text.h"
#include "cli/messages.h"

#define HELP_COLUMN 26

typedef ARRAY(const struct option_spec *) spec_list;

static void list_specs(const struct command *command, spec_list *specs)
{
	static const struct option_spec help = {
		.name = "--help", .alias = "-h", .help = "show this help"};
	for (size_t i = 0; i < MAX_OPTION_TABLES; i++)
		for (const struct option_spec *spec = command->options[i]; spec && spec->name;
		     spec++)
			ARRAY_PUSH(specs, spec);
	ARRAY_PUSH(specs, &help);
}

/** Lines of an option's help that would pass the 80th column are broken. */
static void print_indented(const char *text, int first, int later)
{
	for (int indent = first; *text; indent = later) {
		int length = (int)strcspn(text, "\n");
		const char *space = later == HELP_COLUMN && length > 80 - later
					    ? memrchr(text, ' ', (size_t)(81 - later))
					    : NULL;
		length = space ? (int)(space - text) : length;
		printf("%*s%.*s\n", indent, "", length, text);
		text += length + (text[length] != '\0');
	}
}

static void print_help(const struct command *command, const spec_list *specs)
{
	puts("Example:");
	print_indented(command->example, 2, 2);
	printf("\nUsage: %s%s%s\n\n%s\n\nOptions:\n", command->name, *command->usage ? " " : "",
	       command->usage, command->details);
	ARRAY_EACH(entry, specs) {
		const struct option_spec *spec = *entry;
		if (!spec->help)
			continue;
		int used = printf("  %s%s%s%s%s", spec->alias ? spec->alias : "",
				  spec->alias ? ", " : "", spec->name,
				  spec->value && spec->value[0] != '[' ? " " : "",
				  spec->value ? spec->value : "");
		print_indented(spec->help, used < HELP_COLUMN ? HELP_COLUMN - used : 1,
			       HELP_COLUMN);
	}
}

static struct error *unknown_option(const spec_list *specs, const char *word)
{
	AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
	AUTO_ARRAY ARRAY(const char *) names = {0};
	ARRAY_EACH(spec, specs)
		if ((*spec)->help)
			ARRAY_PUSH(&names, (*spec)->name);
	struct error *error = error_new("there is no option %s", name);
	const char *nearest = nearest_word(name, names.items, names.count);
	return nearest ? error_advise(error, "Did you mean %s?", nearest) : error;
}

/** Take the option at **@argv, and leave *@argv at its last word. */
static struct error *parse_option(const spec_list *specs, char ***argv, struct given_option *given)
{
	const char *word = **argv;
	ARRAY_EACH(entry, specs) {
		const struct option_spec *spec = *entry;
		const char *attached;
		if (starts_with(word, spec->name) && strchr("=", word[strlen(spec->name)]))
			attached = word[strlen(spec->name)] ? word + strlen(spec->name) + 1 : NULL;
		else if (spec->alias && starts_with(word, spec->alias))
			attached = word[2] ? word + 2 : NULL;
		else
			continue;
		if (spec->value && spec->value[0] == '[' && !attached) {
			*given = (struct given_option){spec->name, ""};
			return NULL;
		}
		if (!spec->value && attached)
			return error_new("%s takes no value", spec->name);
		const char *value = !spec->value ? "" : attached ? attached : (*argv)[1];
		if (spec->value && (!value || !*value || (!attached && starts_with(value, "--"))))
			return error_new("%s needs a value: %s", attached ? spec->name : word,
					 spec->value);
		*argv += spec->value && !attached;
		*given = (struct given_option){spec->name, value};
		return NULL;
	}
	return unknown_option(specs, word);
}

static struct error *parse(const spec_list *specs, char **argv, struct arguments *arguments)
{
	for (bool options_over = false; *argv; argv++) {
		if (!options_over && strcmp(*argv, "--") == 0) {
			options_over = true;
		} else if (options_over || (*argv)[0] != '-' || !(*argv)[1]) {
			ARRAY_PUSH(&arguments->words, *argv);
			options_over |= arguments->command->takes_command &&
					arguments->words.count > arguments->command->own_words;
		} else {
			struct given_option given = {0};
			TRY(parse_option(specs, &argv, &given));
			ARRAY_PUSH(&arguments->options, given);
		}
	}
	ARRAY_PUSH(&arguments->words, NULL);
	arguments->words.count--;
	return NULL;
}

struct error *arguments_init(struct arguments *arguments, const struct command *command,
			     char **argv)
{
	*arguments = (struct arguments){.command = command};
	AUTO_ARRAY spec_list specs = {0};
	list_specs(command, &specs);
	return parse(&specs, argv, arguments);
}

void arguments_fini(struct arguments *arguments)
{
	free(arguments->options.items);
	free(arguments->words.items);
}

int command_main(const struct command *command, char **argv)
{
	AUTO(arguments_fini) struct arguments arguments;
	struct error *error = arguments_init(&arguments, command, argv);
	if (error)
		return usage_error(&arguments, error);
	if (!option_value(&arguments, "--help"))
		return command->run(&arguments);
	AUTO_ARRAY spec_list specs = {0};
	list_specs(command, &specs);
	print_help(command, &specs);
	return STATUS_DONE;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
	const char *value = NULL;
	ARRAY_EACH(given, &arguments->options)
		if (compare_optional(given->name, name) == 0)
			value = given->value;
	return value;
}

struct error *option_whole_number(const struct arguments *arguments, const char *name, uint32_t low,
				  uint32_t high, uint32_t *value)
{
	const char *text = option_value(arguments, name);
	if (!text)
		return NULL;
	unsigned long long number = strtoull(text, NULL, 10);
	if (text[count_digits(text)] || number < low || number > high)
		return error_new("%s must be a whole number from %u to %u, not `%s`", name, low,
				 high, text);
	*value = (uint32_t)number;
	return NULL;
}

struct error *option_percentage(const struct arguments *arguments, const char *name, double *value)
{
	const char *text = option_value(arguments, name);
	if (!text)
		return NULL;
	char *end;
	double number = strtod(text, &end);
	if (end == text || end[*end == '%'] || !(number >= 0 && number <= 100))
		return error_new("%s must be a percentage from 0 to 100, not `%s`", name, text);
	*value = number;
	return NULL;
}

struct error *option_choice(const struct arguments *arguments, const char *name,
			    const char *const *choices, size_t count, int *value)
{
	return option_value_choice(name, option_value(arguments, name), choices, count, value);
}

struct error *option_value_choice(const char *name, const char *text, const char *const *choices,
				  size_t count, int *value)
{
	AUTO_BUFFER struct buffer list = {0};
	for (size_t i = 0; text && i < count; i++) {
		if (strcmp(text, choices[i]) == 0) {
			*value = (int)i;
			return NULL;
		}
		buffer_separate(&list, i + 1 < count ? ", " : " or ");
		buffer_add(&list, choices[i]);
	}
	return text ? error_new("%s must be %s, not `%s`", name, buffer_text(&list), text) : NULL;
}

int usage_error(const struct arguments *arguments, struct error *error)
{
	return report_error(error_advise(error, "See `%s --help`.", arguments->command->name),
			    STATUS_USAGE);
}
