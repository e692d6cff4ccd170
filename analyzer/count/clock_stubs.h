// The stubs through which a module calls the functions that read a clock or set a timer.
#pragma once

#include <stdbool.h>

/** The functions that read a clock, between spaces. */
extern const char clock_readers[];

/** Whether the symbol @name is the stub of a function that sets a timer or sleeps. */
bool clock_is_timer_stub(const char *name);

/** Whether the symbol @name is a stub of either kind. */
bool clock_is_stub(const char *name);
