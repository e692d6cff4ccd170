#pragma once

#include <stdbool.h>

/**
 * Whether this process, which runs @program, is a launcher, a shell or a wrapper. It must have such
 * a name, and show no sign of being a solver that happens to share it.
 */
bool is_launch_tool(const char *program);
