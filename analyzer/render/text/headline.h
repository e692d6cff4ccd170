// The answer, with which the text opens: the variants in order, and what explains their
// differences.
#pragma once

#include "render/text/terminal.h"

void terminal_add_headline(const struct terminal *terminal, const struct table *table);
