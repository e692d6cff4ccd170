// Reading an ELF file's headers from where it is mapped, safely even if it is being unmapped.
#pragma once

#include "sigsafe/maps.h"
#include "sigsafe/module.h"

/**
 * Find the layout and build id of the file whose start is mapped at @header and whose code is in
 * @code. False if it is no ELF file. Call with the I/O lock held.
 */
bool elf_image_read(uintptr_t header, const struct mapping *code, struct module_layout *layout,
		    struct module_identity *identity);
