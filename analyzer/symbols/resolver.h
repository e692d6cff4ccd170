// Turning addresses into the profile's modules, functions and frames. Each distinct address is
// resolved once, and each binary is opened when its first address turns up.
#pragma once

#include "base/error.h"
#include "profile/hot_code.h"
#include "symbols/debug.h"
#include "symbols/symtab.h"

/** What is known of one of the profile's modules, at the same index. */
struct resolver_module {
	struct mapped_file recorded; // zeroed for a kernel
	bool wants_debug;
	bool opened;
	bool missing; // no file was found that matches the recorded one
	struct binary binary;
	struct symtab symtab;
	struct debug debug;
	struct map address_by_value;
	struct map function_by_start;
	struct map function_by_die;
};

struct address {
	uint32_t frame;
	uint32_t line;
	uint64_t value;
	const char *file;
	uint64_t self_ns;
	uint64_t subnormal_ns;
};

struct resolver {
	struct profile *profile;
	// Where else source files may be: the folders that the user named, and the one that the job
	// was started in. Either may be NULL.
	const string_list *source_folders;
	const char *job_folder;
	ARRAY(struct resolver_module) modules;
	ARRAY(struct address) addresses;
	struct map module_by_mark;
	struct map frame_by_call; // maps {function, outer frame} to a frame
	struct map nameless;      // maps {module, name} to an address

	// After resolver_reopen(), these hold what the profile has already.
	struct map stored_inlined; // inlined functions, by their facts
	struct hot_code stored_code;
};

void resolver_init(struct resolver *resolver, struct profile *profile);
void resolver_fini(struct resolver *resolver);

/**
 * Take up a finished @profile, which was loaded from @path, so that frames can be added to it. Call
 * resolver_fini() whatever the result.
 */
struct error *resolver_reopen(struct resolver *resolver, struct profile *profile, const char *path);

/** Open the file of @module, unless that is done. */
struct resolver_module *resolver_open(struct resolver *resolver, uint32_t module);

/** The frame of @function within the frame @outer, which may be NONE. */
uint32_t resolver_frame(struct resolver *resolver, uint32_t function, uint32_t outer,
			uint32_t call_line);

/** The module for a recorded file, which is the same in every process that mapped it. */
uint32_t resolver_module(struct resolver *resolver, const struct mapped_file *recorded);

#define KERNEL_HERE "here"

/**
 * The module of a kernel, which takes @symtab over. @build is KERNEL_HERE for the running kernel,
 * the id of a build whose symbols were saved, or "" for an unknown kernel.
 */
uint32_t resolver_kernel(struct resolver *resolver, const char *build, struct symtab symtab);

/** The module of time that lies in no file. */
uint32_t resolver_no_module(struct resolver *resolver);

uint32_t resolver_address(struct resolver *resolver, uint32_t module, uint64_t value);

/** A made-up address, for time in @module that is shown as @name, such as unknown_function. */
uint32_t resolver_nameless(struct resolver *resolver, uint32_t module, const char *name);

/**
 * What the profile would say of @symbol, which @die describes if it is not NULL. Unless it
 * @has_own_lines, the line table at its address is that of another function.
 */
struct profile_function resolver_describe(struct resolver *resolver, uint32_t module,
					  const struct symbol *symbol, Dwarf_Die *die,
					  bool has_own_lines);

/** The function of @symbol, sampled or not. */
uint32_t resolver_symbol_function(struct resolver *resolver, uint32_t module,
				  const struct symbol *symbol);

/** The function that the debug data describes with @die. */
uint32_t resolver_inlined_function(struct resolver *resolver, uint32_t module, Dwarf_Die *die);

/** The function that holds @address's code once inlining is done. */
const struct profile_function *resolver_outermost(const struct resolver *resolver,
						  uint32_t address);

/** Add the units and lambdas of the binaries that were opened to the profile. */
void resolver_list_sources(struct resolver *resolver);
