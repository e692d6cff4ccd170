// The stand-in for the compiler: it runs one command of a build with the variant's compiler and
// flags (variables.h), and notes what it compiled (notes.h).
//
// A command whose sources need different flags or compilers is split into a compilation for each
// and a link. When a compiler fails and names a flag, and also refuses that flag on a few lines of
// code, the command is tried again without it. That holds for the variant's flags, which may be
// meant for another language, and for those of the project that were meant for another compiler
// and do not change what the program means.
#pragma once

#include "base/error.h"
#include "base/memory.h"

/** Do what the compiler at @called was asked to with @words, and give its exit @status. */
struct error *stand_in_run(const char *called, const string_list *words, int *status);
