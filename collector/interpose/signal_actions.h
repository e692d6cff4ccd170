// sigaction() and its older spellings, as the program sees them. See sigsafe/handlers.h.
#pragma once

/** Put our handlers in, and remember what they replace. Again, it brings their masks up to date. */
void signal_actions_take_over(void);

/** Make real what the next program inherits: the sampling signal blocked or ignored. */
void signal_actions_before_exec(void);
void signal_actions_after_failed_exec(void);
