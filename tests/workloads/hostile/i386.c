// Needs no 32-bit headers or start files.

int puts(const char *text);
void exit(int status);
void _start(void);

__attribute__((force_align_arg_pointer)) void _start(void)
{
	puts("done");
	exit(0);
}
