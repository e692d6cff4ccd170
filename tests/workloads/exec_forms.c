// exec_forms FORM: do some additions, start itself again by the function FORM, and do them again.
// The second image prints the arguments and the variable that it was given.

#include "work.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

static volatile double sum;

static NOINLINE void add(void)
{
	for (int i = 0; i < 10000000; i++)
		sum = sum + 1;
}

int main(int argc, char **argv)
{
	add();
	if (MODE("again")) {
		const char *given = getenv("GIVEN");
		printf("%d %s %s\n", argc, argv[2], given ? given : "inherited");
		return 0;
	}
	char *self = argv[0], *words[] = {self, "again", "last", NULL};
	size_t count = 0;
	while (environ[count])
		count++;
	char *variables[count + 2];
	variables[0] = "GIVEN=given";
	memcpy(variables + 1, environ, (count + 1) * sizeof *variables);

	if (MODE("execl"))
		execl(self, self, "again", "last", NULL);
	if (MODE("execlp"))
		execlp(self, self, "again", "last", NULL);
	if (MODE("execle"))
		execle(self, self, "again", "last", NULL, variables);
	if (MODE("execv"))
		execv(self, words);
	if (MODE("execvp"))
		execvp(self, words);
	if (MODE("execve"))
		execve(self, words, variables);
	if (MODE("execvpe"))
		execvpe(self, words, variables);
	if (MODE("fexecve"))
		fexecve(open(self, O_RDONLY), words, variables);
	// Before 2.34, glibc has no such function.
	int (*exec_at)(int, const char *, char **, char **, int) = dlsym(RTLD_DEFAULT, "execveat");
	if (MODE("execveat") && exec_at)
		exec_at(AT_FDCWD, self, words, variables, 0);
	return 1;
}
