// crossprof-compiler, which a build's compilers turn into; see stand_in_format.h.
#include "base/subprocess.h"
#include "base/text.h"
#include "cli/messages.h"
#include "compiler/stand_in.h"
#include "stand_in_format.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 2)
		return report_error(error_new(STAND_IN_PROGRAM " is started only by a sweep"),
				    STATUS_CANNOT_RUN);
	if (argc > 2 && is_remote_compiler_launcher(base_name(argv[1]))) {
		execvp(argv[2], argv + 2);
		return report_error(error_from_errno("cannot run %s", argv[2]), STATUS_NOT_FOUND);
	}
	// The real compiler, and whatever it starts, must be left alone.
	unsetenv(STAND_IN_VARIABLE);
	string_list words = {.items = argv + 2, .count = (uint32_t)argc - 2};
	int status = 0;
	struct error *error = stand_in_run(argv[1], &words, &status);
	return error ? report_error(error, STATUS_CANNOT_RUN) : status;
}
