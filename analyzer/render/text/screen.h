// The default text: the answer on one screen.
#pragma once

#include "render/render.h"

/**
 * Append @report as text, with as many rows and findings as fit beside its warnings. This hides
 * rows of its function table. @arguments names the variants as a shell needs them, for the last
 * line.
 */
void render_screen(struct report *report, struct render_options options, const char *arguments,
		   struct buffer *out);
