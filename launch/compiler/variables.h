// The variables that steer the stand-in for the compiler.
//
// A build that has any of the first three, even empty, runs with the stand-in and in a private copy
// of the project. It also gets debug data and optimisation records.
#pragma once

/** A toolchain, named by its C compiler. If empty, each compilation keeps its compiler. */
#define COMPILER_VARIABLE "CROSSPROF_COMPILER"

/** Flags for each compilation and link. flags.h says which of the project's they displace. */
#define FLAGS_VARIABLE "CROSSPROF_FLAGS"

/** Lines of `FILE: FLAGS`, which that source gets instead. FILE is as in notes.h. */
#define FILE_FLAGS_VARIABLE "CROSSPROF_FILE_FLAGS"

#define STAND_IN_CHOICES COMPILER_VARIABLE " " FLAGS_VARIABLE " " FILE_FLAGS_VARIABLE

// The sweep sets these two: the build's folder, and the real path of the project's.
#define STAND_IN_BUILD_VARIABLE "CROSSPROF_STAND_IN_BUILD"
#define STAND_IN_PROJECT_VARIABLE "CROSSPROF_STAND_IN_PROJECT"
