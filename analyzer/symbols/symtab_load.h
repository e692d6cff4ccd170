// Reading a symbol table, from a binary or from the kernel's list.
#pragma once

#include "symbols/symtab.h"

void symtab_init(struct symtab *symtab, const struct binary *binary);

/**
 * Read the kernel's symbols from @path, which has the format of /proc/kallsyms. The table stays
 * empty if the addresses are hidden. With @any_boot, addresses count from _stext and loadable
 * modules are left out, since each boot puts them elsewhere. Addresses are masked by @address_mask.
 * The table can name only the sorted addresses @wanted, which spares a short run most of its cost.
 */
void symtab_init_kernel(struct symtab *symtab, const char *path, bool any_boot,
			uint64_t address_mask, const address_list *wanted);
