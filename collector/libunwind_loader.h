#pragma once

/**
 * Load libunwind out of the program's sight: it exports _Unwind_*, which would break C++
 * exceptions. Without it every call path is marked incomplete. Call from the constructor.
 */
void libunwind_load(void);
