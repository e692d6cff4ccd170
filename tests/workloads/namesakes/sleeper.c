// This is built as a library that is not linked with libc, so its references have no version.

#include <unistd.h>

int (*const volatile sleep_pointer)(useconds_t) = usleep;

int by_name(void)
{
	return usleep(20000) + 1;
}

int by_pointer(void)
{
	return sleep_pointer(20000) + 1;
}
