#include "base/progress.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"

#include <signal.h>

static const struct command *const commands[] = {
	&record_command,  &count_command,    &finish_command, &report_command,
	&compare_command, &annotate_command, &init_command,   &sweep_command,
	&tune_command,    &export_command,   &doctor_command,
};

static const char *word_of(const struct command *command)
{
	return command->name + strlen("crossprof ");
}

static void print_help(void)
{
	puts("Example:\n"
	     "  crossprof record -o gcc   -- mpirun -n 64 ./solver.gcc   input\n"
	     "  crossprof record -o clang -- mpirun -n 64 ./solver.clang input\n"
	     "  crossprof compare gcc clang\n\n"
	     "Usage: crossprof COMMAND [OPTION]...\n\n"
	     "Sample every thread of an MPI+OpenMP job, and compare builds function by "
	     "function.\n\n"
	     "Commands:");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		printf("  %-10s%s\n", word_of(commands[i]), commands[i]->summary);
	puts("\n`crossprof COMMAND --help` describes a command, and --version gives the version.");
}

static int dispatch(char **argv)
{
	const char *words[COUNT_OF(commands)];
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		words[i] = word_of(commands[i]);
		if (argv[0] && strcmp(argv[0], words[i]) == 0)
			return command_main(commands[i], argv + 1);
	}
	struct error *error = argv[0] ? error_new("`%s` is not a command", argv[0])
				      : error_new("a command is needed");
	const char *nearest = argv[0] ? nearest_word(argv[0], words, COUNT_OF(words)) : NULL;
	if (nearest)
		error_advise(error, "Did you mean `crossprof %s`?", nearest);
	return report_error(
		error_advise(error, "Start with `crossprof record -o RUN -- mpirun ...`, or see "
				    "`crossprof --help`."),
		STATUS_USAGE);
}

static void do_nothing(int signo)
{
}

int main(int argc, char **argv)
{
	// With a handler, passing `ulimit -f` only fails the write. SIG_IGN would do the same, but
	// the job would inherit it.
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);

	progress_enable();
	const char *first = argc > 1 ? argv[1] : "";
	bool help = is_one_of(first, strlen(first), "--help -h help");
	int status = STATUS_DONE;
	if (help && argc > 2)
		status = dispatch((char *[]){argv[2], "--help", NULL});
	else if (help)
		print_help();
	else if (strcmp(first, "--version") == 0)
		puts("crossprof " CROSSPROF_VERSION);
	else
		status = dispatch(argv + (argc > 0));

	if (fflush(stdout) != 0 || ferror(stdout))
		return report_error(error_from_errno("cannot write the output"), STATUS_FAILED);
	return status;
}
