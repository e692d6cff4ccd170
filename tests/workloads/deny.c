// deny SYSCALL ERRNO COMMAND...: run COMMAND with that system call failing, as in a container.

#include "deny.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	EXPECT(argc > 3);
	unsigned call = MODE("perf_event_open") ? SYS_perf_event_open
			: MODE("flock")         ? SYS_flock
						: SYS_process_vm_readv;
	deny(call, (unsigned)strtoul(argv[2], NULL, 10));
	execvp(argv[3], argv + 3);
	return 127;
}
