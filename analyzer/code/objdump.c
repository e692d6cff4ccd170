#include "code/objdump.h"

#include "base/subprocess.h"
#include "base/text.h"
#include "symbols/binary.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define TIME_LIMIT_S 10 // for each 512 KiB of code

static struct error *run(const char *program, int machine, int input, size_t size,
			 struct buffer *listing)
{
	bool arm = machine == EM_AARCH64;
	const char *words[] = {program,
			       "-Dz",
			       "--no-show-raw-insn",
			       "-bbinary",
			       arm ? "-maarch64" : "-mi386:x86-64",
			       arm ? "-EL" : "-Mintel",
			       "/proc/self/fd/0",
			       NULL};
	AUTO_ARRAY ARRAY(const char *) environment = {0};
	for (char **entry = environ; entry && *entry; entry++)
		if (!starts_with_any(*entry, "LC_ALL= LD_PRELOAD="))
			ARRAY_PUSH(&environment, *entry);
	ARRAY_PUSH(&environment, "LC_ALL=C");
	ARRAY_PUSH(&environment, NULL);

	struct subprocess objdump = {
		.program = program,
		.argv = (char **)words,
		.environment = (char **)environment.items,
		.streams = (int[]){input, STREAM_INHERITED, STREAM_DEV_NULL},
		.has_own_group = true, // so that a wrapper script is ended with its children
	};
	return subprocess_read(objdump, TIME_LIMIT_S * (1 + (double)(size >> 19)), listing);
}

static struct error *try_program(const char *program, int machine, int input, size_t size,
				 struct interner *texts, instruction_list *instructions)
{
	const size_t longest_instruction = 15;
	AUTO_BUFFER struct buffer listing = {0};
	TRY(run(program, machine, input, size, &listing));
	listing_parse(machine, buffer_text(&listing), texts, instructions);
	if (instructions->count &&
	    instructions->items[instructions->count - 1].address + longest_instruction >= size)
		return NULL;
	instructions->count = 0;
	return error_new("%s did not list the code", program);
}

struct error *objdump_disassemble(int machine, const struct buffer *code, struct interner *texts,
				  instruction_list *instructions)
{
	// RLIMIT_FSIZE applies to a memfd too, and exceeding it would kill this process.
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < code->length)
		return error_new("`ulimit -f` leaves no room for objdump's input");
	AUTO_CLOSE int input = memfd_create("code", MFD_CLOEXEC);
	if (input < 0 || pwrite(input, code->bytes, code->length, 0) != (ssize_t)code->length)
		return error_from_errno("cannot hand the code to objdump");

	const char *chosen = getenv(OBJDUMP_VARIABLE);
	if (chosen && *chosen)
		return try_program(chosen, machine, input, code->length, texts, instructions);
	if (machine == binary_native_machine())
		return try_program("objdump", machine, input, code->length, texts, instructions);
	struct error *error = try_program(machine == EM_AARCH64 ? "aarch64-linux-gnu-objdump"
								: "x86_64-linux-gnu-objdump",
					  machine, input, code->length, texts, instructions);
	if (!error)
		return NULL;
	// The plain objdump may have been built for all architectures.
	struct error *second =
		try_program("objdump", machine, input, code->length, texts, instructions);
	error_free(second);
	if (!instructions->count)
		return error;
	error_free(error);
	return NULL;
}
