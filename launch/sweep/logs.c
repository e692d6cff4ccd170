#include "sweep/logs.h"

#include "base/files.h"
#include "messages.h"

#include <unistd.h>

#define SHOWN_LINES 15
#define SHOWN_SIZE 4096

bool log_show_end(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	char text[SHOWN_SIZE + 1];
	off_t size = lseek(fd, 0, SEEK_END);
	ssize_t length = pread(fd, text, SHOWN_SIZE, size > SHOWN_SIZE ? size - SHOWN_SIZE : 0);
	while (length > 0 && strchr(" \t\r\n", text[length - 1]))
		length--;
	if (length <= 0)
		return false;
	text[length] = '\0';

	ssize_t start = length;
	for (int lines = 0; start > 0; start--) {
		char *c = &text[start - 1];
		if (*c == '\n' && ++lines == SHOWN_LINES)
			break;
		if (strchr("\t\r", *c)) // a NUL too
			*c = ' ';
	}
	say("  The end of %s:", path);
	for (char *rest = text + start; rest;)
		say("  | %s", strsep(&rest, "\n"));
	return true;
}
