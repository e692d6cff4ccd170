#include "compiler/stand_in.h"

#include "base/files.h"
#include "base/interner.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "compiler/flags.h"
#include "compiler/notes.h"
#include "compiler/project_copy.h"
#include "compiler/toolchains.h"
#include "compiler/variables.h"
#include "stand_in_format.h"
#include "stored_sweep/file_notes.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_MESSAGES_SIZE (256 << 20)

struct stand_in {
	struct interner strings;
	struct compiler_command command;
	const char *called;
	enum language driver; // the language of the compiler that was called
	const char *build_dir;
	const char *project;
	bool is_probe; // Configure or CMake is trying something.
};

enum origin {
	FROM_PROJECT,
	FROM_VARIANT,
	FOR_RECORDS,
};

struct choice {
	struct argument argument; // Its strings are borrowed.
	enum origin origin;
	bool is_displaced;
	bool is_refused;
};

/** One run of a real compiler. */
struct invocation {
	const char *compiler;
	enum language language;
	bool is_other_compiler;
	ARRAY(struct choice) choices;
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);
	return value ? value : "";
}

static const char *real_path(struct stand_in *self, const char *path)
{
	char *real = realpath(path, NULL);
	return real ? intern_owned(&self->strings, real) : path;
}

static enum language language_of_driver(struct stand_in *self)
{
	struct compiler_name name = compiler_name_parse(base_name(real_path(self, self->called)));
	// clang++ is a link to clang.
	return strstr(base_name(self->called), "++") ? LANGUAGE_CXX
						     : (enum language)(LANGUAGE_C + name.column);
}

/** The language whose compiler takes @source. A C++ compiler takes C as C++. */
static enum language language_for(const struct stand_in *self, const struct argument *source)
{
	return source->language == LANGUAGE_C && self->driver == LANGUAGE_CXX ? LANGUAGE_CXX
									      : source->language;
}

static const char *name_of(struct stand_in *self, const struct argument *source)
{
	return intern_owned(&self->strings, compiler_notes_name(self->build_dir, self->project,
								real_path(self, source->word)));
}

/** The variant's flags for @source, or for a link if that is NULL. */
static const char *flags_of(struct stand_in *self, const struct argument *source)
{
	const char *flags = variable(FLAGS_VARIABLE);
	return !source ? flags
		       : intern_owned(&self->strings,
				      flags_for_file(name_of(self, source), flags,
						     variable(FILE_FLAGS_VARIABLE)));
}

static struct error *choose_compiler(struct stand_in *self, struct invocation *invocation)
{
	static const char *const names[LANGUAGES] = {NULL, "C", "C++", "Fortran"};
	const char *toolchain = variable(COMPILER_VARIABLE);
	invocation->compiler = self->called;
	if (!*toolchain)
		return NULL;
	char *path = toolchain_compiler(toolchain, invocation->language);
	if (!path)
		return error_advise(error_new(COMPILER_VARIABLE " is %s, for which no %s compiler "
								"was found",
					      toolchain, names[invocation->language]),
				    "Name an installed C compiler, or load its module in `setup`.");
	invocation->compiler = intern_owned(&self->strings, path);
	invocation->is_other_compiler =
		strcmp(real_path(self, invocation->compiler), real_path(self, self->called)) != 0;
	return NULL;
}

/** Run the compiler once. What it writes to stderr goes to @messages. */
static struct error *execute(const struct invocation *invocation, struct buffer *messages,
			     int *status)
{
	AUTO_ARRAY string_list argv = {0};
	ARRAY_PUSH(&argv, (char *)invocation->compiler);
	ARRAY_EACH(choice, &invocation->choices) {
		if (choice->is_displaced || choice->is_refused)
			continue;
		ARRAY_PUSH(&argv, choice->argument.word);
		if (choice->argument.value)
			ARRAY_PUSH(&argv, choice->argument.value);
	}
	ARRAY_PUSH(&argv, NULL);
	AUTO_CLOSE int memory = memfd_create("messages", MFD_CLOEXEC);
	if (memory < 0)
		return error_from_errno("cannot keep the messages of %s", invocation->compiler);
	*status = subprocess_run((struct subprocess){
		.program = invocation->compiler,
		.argv = argv.items,
		.streams = (int[]){STREAM_INHERITED, STREAM_INHERITED, memory}});
	if (*status < 0) {
		errno = -*status;
		return error_from_errno("cannot run %s", invocation->compiler);
	}
	AUTO_FREE char *path = xformat("/proc/self/fd/%d", memory);
	return file_read(path, MAX_MESSAGES_SIZE, messages);
}

/** Change the flags that the compiler failed on with @messages. False if there are none. */
static bool amend(const struct stand_in *self, struct invocation *invocation, const char *messages)
{
	bool is_amended = false;
	ARRAY_EACH(choice, &invocation->choices) {
		const char *flag = choice->argument.word;
		if (choice->argument.kind != ARGUMENT_FLAG || choice->is_refused)
			continue;
		if (choice->is_displaced) {
			// A file with intrinsics cannot do without the project's target.
			if (flag_is_target(flag) && (strstr(messages, "target specific option") ||
						     strstr(messages, "requires target feature"))) {
				choice->is_displaced = false;
				is_amended = true;
			}
		} else if (starts_with(flag, "-Werror") && choice->origin == FROM_PROJECT) {
			// Other compilers and flags bring other warnings, which only a probe is
			// after.
			if (!self->is_probe && strstr(messages, "-Werror"))
				is_amended = choice->is_refused = true;
		} else if ((choice->origin != FROM_PROJECT ||
			    (invocation->is_other_compiler && flag_is_dispensable(flag))) &&
			   message_names_flag(messages, flag)) {
			AUTO_BUFFER struct buffer words = {0};
			argument_print(&choice->argument, &words);
			if (compiler_refuses(invocation->compiler, invocation->language,
					     words.bytes))
				is_amended = choice->is_refused = true;
		}
	}
	return is_amended;
}

static struct error *note(struct stand_in *self, const struct invocation *invocation, bool links)
{
	AUTO_BUFFER struct buffer flags = {0};
	AUTO_BUFFER struct buffer refused = {0};
	ARRAY_EACH(choice, &invocation->choices)
		if (choice->origin != FOR_RECORDS && !choice->is_displaced &&
		    (choice->argument.kind == ARGUMENT_FLAG ||
		     (choice->argument.kind == ARGUMENT_LINKER && links)))
			argument_print(&choice->argument, choice->is_refused ? &refused : &flags);
	struct compilation entry = {.file = "",
				    .path = "",
				    .compiler = (char *)invocation->compiler,
				    .flags = (char *)buffer_text(&flags),
				    .refused = (char *)buffer_text(&refused),
				    .language = invocation->language};
	if (links)
		TRY(compiler_notes_add(self->build_dir, &entry));
	ARRAY_EACH(choice, &invocation->choices) {
		if (choice->argument.kind != ARGUMENT_SOURCE)
			continue;
		entry.file = (char *)name_of(self, &choice->argument);
		entry.path = (char *)real_path(self, choice->argument.word);
		entry.language = language_for(self, &choice->argument);
		TRY(compiler_notes_add(self->build_dir, &entry));
	}
	return NULL;
}

static void parse_flags(const char *flags, struct compiler_command *parsed)
{
	AUTO(string_list_fini) string_list words = {0};
	flags_split(flags, &words);
	compiler_command_init(parsed, &words);
}

/** Run the compiler for @language with the project's @arguments and the variant's @flags. */
static struct error *invoke(struct stand_in *self, enum language language,
			    const argument_list *arguments, const char *flags, bool links,
			    int *status)
{
	const struct compiler_command *command = &self->command;
	struct invocation invocation = {.language = language};
	TRY(choose_compiler(self, &invocation));
	const char *family = compiler_family(invocation.compiler);
	bool is_other_family = strcmp(family, compiler_family(self->called)) != 0;
	bool is_noted = command->has_inputs && command->makes_code && !self->is_probe;
	AUTO(compiler_command_fini) struct compiler_command variant;
	AUTO(compiler_command_fini) struct compiler_command records;
	parse_flags(command->has_inputs ? flags : "", &variant);
	parse_flags(is_noted ? flags_for_records(family, language) : "", &records);

	ARRAY_EACH(argument, arguments) {
		struct choice choice = {.argument = *argument,
					.is_displaced =
						flag_is_displaced(argument->word, &variant)};
		if (is_other_family)
			choice.argument.word = (char *)flag_translate(argument->word, family);
		ARRAY_PUSH(&invocation.choices, choice);
	}
	ARRAY_EACH(argument, &records.arguments)
		ARRAY_PUSH(&invocation.choices, (struct choice){*argument, .origin = FOR_RECORDS});
	ARRAY_EACH(argument, &variant.arguments)
		if (links ||
		    (argument->kind != ARGUMENT_LINKER && argument->kind != ARGUMENT_INPUT))
			ARRAY_PUSH(&invocation.choices,
				   (struct choice){*argument, .origin = FROM_VARIANT});

	AUTO_BUFFER struct buffer messages = {0};
	struct error *error;
	do {
		free(buffer_take(&messages));
		error = execute(&invocation, &messages, status);
	} while (!error && *status && !command->reads_stdin &&
		 amend(self, &invocation, buffer_text(&messages)));
	fwrite(buffer_text(&messages), 1, messages.length, stderr);
	if (!error && !*status && is_noted)
		error = note(self, &invocation, links);
	free(invocation.choices.items);
	return error;
}

/** Compile @source alone: into @object, or as the command says if that is NULL. */
static struct error *compile_alone(struct stand_in *self, const struct argument *source,
				   const char *object, int *status)
{
	AUTO_ARRAY argument_list arguments = {0};
	ARRAY_EACH(argument, &self->command.arguments)
		if (argument->kind == ARGUMENT_FLAG || argument->kind == ARGUMENT_ACTION ||
		    (argument->kind == ARGUMENT_OUTPUT && !object))
			ARRAY_PUSH(&arguments, *argument);
	if (source->forced_language)
		ARRAY_PUSH(&arguments, (struct argument){.kind = ARGUMENT_LANGUAGE,
							 .word = "-x",
							 .value = (char *)source->forced_language});
	ARRAY_PUSH(&arguments, *source);
	if (object) {
		ARRAY_PUSH(&arguments, (struct argument){.kind = ARGUMENT_ACTION, .word = "-c"});
		ARRAY_PUSH(&arguments, (struct argument){.kind = ARGUMENT_OUTPUT,
							 .word = "-o",
							 .value = (char *)object});
	}
	return invoke(self, language_for(self, source), &arguments, flags_of(self, source), false,
		      status);
}

static struct error *compile_apart(struct stand_in *self, int *status)
{
	const struct compiler_command *command = &self->command;
	AUTO_ARRAY argument_list link = {0};
	AUTO_ARRAY string_list objects = {0};
	struct error *error = NULL;
	*status = 0;
	ARRAY_EACH(argument, &command->arguments) {
		if (error || *status)
			break;
		if (argument->kind == ARGUMENT_LANGUAGE)
			continue;
		if (argument->kind != ARGUMENT_SOURCE &&
		    (argument->kind != ARGUMENT_INPUT || command->links)) {
			ARRAY_PUSH(&link, *argument);
			continue;
		}
		// The object lies beside the program, so that its optimisation record does too.
		char *object = NULL;
		if (command->links) {
			object = (char *)intern_format(&self->strings, "%s-%u-%s.o",
						       command->output ? command->output : "a",
						       objects.count, base_name(argument->word));
			ARRAY_PUSH(&objects, object);
			ARRAY_PUSH(&link,
				   (struct argument){.kind = ARGUMENT_INPUT, .word = object});
		}
		struct argument source = *argument;
		source.language = source.language ? source.language : LANGUAGE_C; // assembly
		error = compile_alone(self, &source, object, status);
	}
	if (!error && !*status && command->links)
		error = invoke(self, self->driver, &link, flags_of(self, NULL), true, status);
	ARRAY_EACH(object, &objects)
		unlink(*object);
	return error;
}

static bool is_probe(const struct compiler_command *command, const char *folder)
{
	bool is_found = strstr(folder, "/CMakeFiles/") || strstr(folder, "/meson-private") ||
			compare_optional(command->output, "/dev/null") == 0 || command->reads_stdin;
	ARRAY_EACH(argument, &command->arguments)
		is_found |= starts_with(base_name(argument->word), "conftest");
	return is_found;
}

/** Builds would overwrite each other's products in the project's own folder, and the user's. */
static struct error *check_output(struct stand_in *self)
{
	const char *output = self->command.output ? self->command.output : "";
	AUTO_FREE char *name = xformat("%.*s.", (int)(base_name(output) - output), output);
	const char *folder = real_path(self, name);
	if (!self->command.has_inputs || !self->command.makes_code || self->is_probe ||
	    !*self->project || !path_is_within(folder, self->project) ||
	    path_is_within(folder, self->build_dir))
		return NULL;
	return error_advise(
		error_new("the build would write into %s, and not into its own copy "
			  "of the project",
			  folder),
		"Name the project's folders by relative paths, or build in $BUILD_DIR.");
}

/** Whether the @object has its source beside it, which a vendor's object does not. */
static bool has_source(const char *object)
{
	static const char *const extensions[] = {"c", "cc", "cpp", "cxx", "f", "F", "f90", "F90"};
	for (size_t i = 0; i < COUNT_OF(extensions); i++) {
		AUTO_FREE char *source =
			xformat("%.*s%s", (int)strlen(object) - 1, object, extensions[i]);
		if (path_exists(source))
			return true;
	}
	return false;
}

/** The copy has no earlier objects, but a folder outside it may. */
static struct error *check_objects(const struct stand_in *self)
{
	// Two file systems' clocks may differ, and some keep whole seconds.
	const uint64_t slack_ns = 2000000000;
	uint64_t start_ns = project_copy_time_ns(self->build_dir);
	ARRAY_EACH(input, &self->command.arguments) {
		struct stat status;
		if (input->kind == ARGUMENT_INPUT && ends_with(input->word, ".o") &&
		    stat(input->word, &status) == 0 &&
		    file_modified_ns(&status) + slack_ns < start_ns && has_source(input->word))
			return error_advise(
				error_new("%s is from an earlier build", input->word),
				"Have `build` compile it again, or put it in a library.");
	}
	return NULL;
}

static void stand_in_fini(struct stand_in *self)
{
	interner_fini(&self->strings);
	compiler_command_fini(&self->command);
}

struct error *stand_in_run(const char *called, const string_list *words, int *status)
{
	AUTO(stand_in_fini) struct stand_in self = {.project = variable(STAND_IN_PROJECT_VARIABLE)};
	const struct compiler_command *command = &self.command;
	char *absolute = path_absolute(called);
	self.called = absolute ? intern_owned(&self.strings, absolute) : called;
	self.build_dir = real_path(&self, variable(STAND_IN_BUILD_VARIABLE));
	self.driver = language_of_driver(&self);
	compiler_command_init(&self.command, words);
	self.is_probe = is_probe(command, real_path(&self, "."));
	TRY(check_output(&self));
	TRY(check_objects(&self));

	// Only gcc's drivers take each other's languages.
	const char *toolchain = variable(COMPILER_VARIABLE);
	bool takes_all = !*toolchain || strcmp(compiler_family(toolchain), "gcc") == 0;
	const char *flags = flags_of(&self, NULL);
	ARRAY_EACH(source, &command->arguments)
		if (source->kind == ARGUMENT_SOURCE &&
		    (strcmp(flags_of(&self, source), flags) != 0 ||
		     (!takes_all &&
		      (source->language == LANGUAGE_FORTRAN) != (self.driver == LANGUAGE_FORTRAN))))
			return compile_apart(&self, status);
	return invoke(&self, self.driver, &command->arguments, flags, command->links, status);
}
