// Lengths of time as users write them: 90, 90s, 10 min, 1h30m or 01:30:00.
#pragma once

/** Returns NAN if @text is no duration, and for 1:30, which batch systems read differently. */
double duration_parse_s(const char *text);
