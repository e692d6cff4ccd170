// Reading a module's file, for what is not mapped.
#pragma once

#include "sigsafe/debug_frame.h"
#include "sigsafe/module.h"

/** Whether the start of the file at @path is what memory holds at @header. Call with the I/O lock
 * held. */
bool elf_file_is_at(const char *path, uintptr_t header);

/**
 * Copy the .debug_frame of @module into memory that is never freed. Returns NULL if the file has
 * none, has it compressed, or is no longer the one that is mapped. Call with the I/O lock held.
 */
struct debug_frame *elf_file_debug_frame(const struct module *module);
