// Writing the process's counts. See message_format.h.
#pragma once

/** Note the clocks, from which the length of a tick is found later. */
void message_file_start(void);

/** Signal-safe. Call this with the I/O lock held, once the raw file exists. */
void message_file_write(void);
