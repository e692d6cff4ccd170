#pragma once

/** Have fork() start the child's sampling, unless that is arranged already. */
void fork_handlers_register(void);
