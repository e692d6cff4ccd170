// The default text: the answer on one screen.
#pragma once

#include "render/render.h"

/**
 * Append @report as text, with as many rows and findings as fit beside its warnings. Rows under 1%
 * need @with_small_rows. @arguments names the variants as a shell needs them, for the last line.
 */
void render_screen(const struct report *report, struct render_options options, bool with_small_rows,
		   const char *arguments, struct buffer *out);
