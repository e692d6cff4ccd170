// All that our private copy of libunwind can call. See libunwind_loader.h.
#pragma once

#include <stdbool.h>

/** What the import @name is bound to. An unknown one is absent if @weak, and else fails. */
void *import_address(const char *name, bool weak);
