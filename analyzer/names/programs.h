// What a program's name tells about it.
#pragma once

#include <stdbool.h>

/** Whether @path names a tool that only packs, moves or filters files, as gzip does. */
bool program_is_file_tool(const char *path);
