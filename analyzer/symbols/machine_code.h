// Telling whether two programs or libraries are the same once they are loaded.
#pragma once

#include <stdint.h>

/**
 * A digest of the code and data that the ELF file at @path loads, and of the names that it imports
 * and exports. Debug data, the symbol table, the build id and the search path for libraries are
 * left out, and so is the text @own_folder wherever the data holds it; that may be NULL.
 * Returns 0 unless the file is a program or a shared library with section headers.
 */
uint64_t machine_code_digest(const char *path, const char *own_folder);
