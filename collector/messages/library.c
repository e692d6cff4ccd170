#include "messages/library.h"

#include "dynamic.h"
#include "interpose/overwrite.h"
#include "interpose/redirect.h"
#include "sigsafe/process.h"

#include <link.h>
#include <string.h>

// Open MPI's constants are addresses, and the program may have its own copies of those objects.
// These are their numbers in Fortran, from which MPI gives the right addresses.
#define OPEN_MPI_FORTRAN_WORLD 0
#define OPEN_MPI_FORTRAN_NO_OP 14

#define THREAD_MULTIPLE 3 // in both families

#define MOST_TOOLS 8

struct mpi_library mpi;

static uintptr_t library_bias;
static bool is_wrapped;
static mpi_word (*communicator_from_fortran)(int);
static mpi_word (*operation_from_fortran)(int);

static uintptr_t tool_biases[MOST_TOOLS];

/** The other definitions of each call, which PMPI tools make. */
static struct {
	uintptr_t start; // of one in the executable
	uintptr_t end;
	uint8_t tools; // a bit for each of tool_biases
} definitions[CALL_COUNT];

static bool has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/** Fill in the constants, if @library is an MPI whose binary interface we know. */
static bool recognise(const struct dynamic *library)
{
	// Either MPI may also be built for the standard's own interface, which has other constants.
	if (!library->soname || !has_prefix(library->soname, "libmpi") ||
	    has_prefix(library->soname, "libmpi_abi"))
		return false;
	if (dynamic_find(library, "ompi_mpi_init")) {
		mpi.has_pointers = true;
		mpi.handle_mask = UINTPTR_MAX;
		mpi.in_place = 1;
		mpi.no_process = -2;
		mpi.root = -4;
		mpi.cartesian = 1;
		mpi.graph = 2;
		communicator_from_fortran = dynamic_find(library, "PMPI_Comm_f2c");
		operation_from_fortran = dynamic_find(library, "PMPI_Op_f2c");
		return communicator_from_fortran && operation_from_fortran;
	}
	// MPICH's interface is shared by Intel MPI, MVAPICH and Cray's MPI. MPI_DUP_FN is this
	// name.
	mpi.has_pointers = false;
	mpi.handle_mask = UINT32_MAX;
	mpi.world = 0x44000000;
	mpi.no_op = 0x5800000e;
	mpi.in_place = UINTPTR_MAX;
	mpi.no_process = -1;
	mpi.root = -3;
	mpi.cartesian = 2;
	mpi.graph = 1;
	return dynamic_find(library, "MPIR_Dup_fn");
}

static bool find_queries(const struct dynamic *library)
{
	bool has_all = true;
#define FIND_QUERY(name, ...) has_all &= (mpi.name = dynamic_find(library, "PMPI_" #name)) != NULL;
	MPI_QUERIES(FIND_QUERY)
	return has_all;
}

/** Whether Fortran's calls go straight into @library, where they would pass for its own. */
static bool hides_fortran(const struct dynamic *library)
{
	if (!dynamic_find(library, "mpi_send_"))
		return false;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		if (dynamic_imports(&table, "mpi_"))
			return true;
	}
	return false;
}

static void find_tools(void)
{
	unsigned tools = 0;
	for (const struct link_map *map = _r_debug.r_map; map && tools < MOST_TOOLS;
	     map = map->l_next) {
		if (map->l_addr == library_bias || map == dynamic_own_library())
			continue;
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		bool is_tool = false;
		for (size_t i = 0; i < CALL_COUNT; i++) {
			uint32_t index =
				dynamic_next_version(&table, calls[i].profiling_name + 1, 0);
			if (index && map == _r_debug.r_map) {
				definitions[i].start = table.bias + table.symbols[index].st_value;
				definitions[i].end =
					definitions[i].start + table.symbols[index].st_size;
			} else if (index) {
				definitions[i].tools |= 1u << tools;
				is_tool = true;
			}
		}
		if (is_tool)
			tool_biases[tools++] = map->l_addr;
	}
}

/** Lead both names of every call to its wrapper. Returns 0 or -errno. */
static int redirect_calls(const struct dynamic *library)
{
	static struct wrapper names[2 * CALL_COUNT];
	size_t count = 0;
	for (struct call *call = calls; call < calls + CALL_COUNT; call++) {
		call->original = dynamic_find(library, call->profiling_name);
		for (int skipped = 0; call->original && skipped <= 1; skipped++) {
			// The list is kept in the order of the names.
			const char *name = call->profiling_name + skipped;
			size_t place = count++;
			for (; place && strcmp(names[place - 1].name, name) > 0; place--)
				names[place] = names[place - 1];
			names[place] = (struct wrapper){.name = name, .function = call->wrapper};
		}
	}
	struct overwriter writer = overwriter_open();
	redirect_library(&writer, library, names, count);
	return overwriter_close(&writer);
}

static void wrap(const struct dynamic *library)
{
	is_wrapped = true;
	library_bias = library->bias;
	mpi.state = MESSAGES_NOT_WRAPPED;
	if (hides_fortran(library))
		return;
	find_tools();
	if (redirect_calls(library) == 0)
		mpi.state = MESSAGES_NO_MPI;
}

void library_wrap(void)
{
	// A program that uses _r_debug has its own copy, which the loader fills after relocating
	// us.
	if (!_r_debug.r_map)
		return;
	// The first entry is the executable, in which a static MPI cannot be reached.
	for (const struct link_map *map = _r_debug.r_map->l_next; map && !is_wrapped;
	     map = map->l_next) {
		struct dynamic table = dynamic_read(map->l_ld, map->l_addr);
		if (map == dynamic_own_library() || !dynamic_find(&table, "MPI_Comm_rank"))
			continue;
		if (recognise(&table) && find_queries(&table))
			wrap(&table);
		else
			mpi.state = MESSAGES_UNKNOWN_MPI;
	}
}

void library_note_start(bool has_world)
{
	if (mpi.has_pointers)
		mpi.no_op = operation_from_fortran(OPEN_MPI_FORTRAN_NO_OP);
	// Each session has a level of its own.
	int level = THREAD_MULTIPLE;
	if (has_world) {
		mpi.Query_thread(&level);
		if (mpi.has_pointers)
			mpi.world = communicator_from_fortran(OPEN_MPI_FORTRAN_WORLD);
		mpi.has_world = mpi.Comm_rank(mpi.world, &mpi.world_rank) == 0 &&
				mpi.Comm_size(mpi.world, &mpi.world_size) == 0;
	}
	mpi.has_threads |= level == THREAD_MULTIPLE;
	process.sampled = true; // A rank gets its files, however little it does.
	mpi.starter = process.pid;
	if (mpi.state == MESSAGES_NO_MPI)
		mpi.state = MESSAGES_COUNTED;
}

static bool is_named(const struct module *module, const char *const prefixes[])
{
	const char *name = module->identity.path;
	for (const char *c = name; *c; c++)
		name = *c == '/' ? c + 1 : name;
	for (; *prefixes; prefixes++)
		if (has_prefix(name, *prefixes))
			return true;
	return false;
}

enum code_role library_role_of(const struct module *module, uintptr_t address,
			       const struct call *call)
{
	// These agree with library_is_mpi() in the analyser, so that counts and times share
	// callers.
	static const char *const plugins[] = {"mca_", "libmca_", "libopen-pal", NULL};
	static const char *const bindings[] = {"libmpi_", "libmpich", "libmpifort", "libmpicxx",
					       NULL};
	size_t number = (size_t)(call - calls);
	if (!module)
		return CODE_PROGRAM;
	if (module->identity.flags & RAW_MODULE_EXECUTABLE)
		return address >= definitions[number].start && address < definitions[number].end
			       ? CODE_BETWEEN
			       : CODE_PROGRAM;
	// The collector has wrappers of its own for these calls. Any other comes from the collector
	// only if one function of MPI has jumped to another.
	if (module->identity.flags & RAW_MODULE_COLLECTOR)
		return call->shape == SHAPE_INIT || call->shape == SHAPE_FINALIZE ? CODE_BETWEEN
										  : CODE_MPI;
	if (module->layout.bias == library_bias || is_named(module, plugins))
		return CODE_MPI;
	for (unsigned tool = 0; tool < MOST_TOOLS; tool++)
		if (definitions[number].tools >> tool & 1 &&
		    tool_biases[tool] == module->layout.bias)
			return CODE_BETWEEN;
	return is_named(module, bindings) ? CODE_BETWEEN : CODE_PROGRAM;
}
