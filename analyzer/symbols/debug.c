#include "symbols/debug.h"

#include "base/text.h"
#include "names/cxx.h"

#include <dwarf.h>

// Damaged debug data can nest, or refer to itself, without end.
#define MAX_NESTING 256

const char *debug_string(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

const char *debug_linkage_name(Dwarf_Die *die)
{
	const char *name = debug_string(die, DW_AT_linkage_name);
	return name ? name : debug_string(die, DW_AT_MIPS_linkage_name);
}

uint64_t debug_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) == 0 ? value
											  : 0;
}

bool debug_flag(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	bool value;
	return dwarf_formflag(dwarf_attr_integrate(die, attribute, &found), &value) == 0 && value;
}

bool debug_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;
	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

Dwarf_Die debug_declaration(Dwarf_Die *die)
{
	Dwarf_Die at = *die;
	Dwarf_Attribute link;
	for (int i = 0; i < 16 && (dwarf_attr(&at, DW_AT_abstract_origin, &link) ||
				   dwarf_attr(&at, DW_AT_specification, &link));
	     i++) {
		Dwarf_Die next;
		if (!dwarf_formref_die(&link, &next))
			break;
		at = next;
	}
	return at;
}

const char *debug_resolve_path(struct debug *debug, Dwarf_Die *unit, const char *path)
{
	if (!path)
		return NULL;
	const char *folder = path[0] == '/' ? NULL : debug_string(unit, DW_AT_comp_dir);
	AUTO_FREE char *whole = xformat("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
	struct buffer clean = {0};
	for (const char *step = whole; *step;) {
		size_t length = strcspn(step, "/");
		const char *slash = strrchr(buffer_text(&clean), '/');
		if (is_one_of(step, length, "..") && slash) {
			buffer_truncate(&clean, (size_t)(slash - clean.bytes));
		} else if (length && !is_one_of(step, length, ".")) {
			if (clean.length || whole[0] == '/')
				buffer_add_char(&clean, '/');
			buffer_add_bytes(&clean, step, length);
		}
		step += length + (step[length] == '/');
	}
	return intern_owned(debug->strings, buffer_take(&clean));
}

/** dwarf_decl_file() in libdw 0.188 refuses file 0, which clang's DWARF 5 uses. */
const char *debug_declared_file(struct debug *debug, Dwarf_Die *die)
{
	Dwarf_Attribute found;
	Dwarf_Word index;
	Dwarf_Die unit;
	Dwarf_Half version;
	Dwarf_Files *files;
	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &found), &index) != 0 ||
	    !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NULL;
	return debug_resolve_path(debug, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

const char *debug_unit_path(struct debug *debug, Dwarf_Die *die)
{
	// After link-time optimisation, only the declaration is in the unit that it came from.
	Dwarf_Die declaration = debug_declaration(die);
	Dwarf_Die unit;
	const char *name =
		dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_diename(&unit) : NULL;
	return name && name[0] != '<' ? debug_resolve_path(debug, &unit, name) : NULL;
}

enum language debug_language(Dwarf_Die *die)
{
	Dwarf_Die declaration = debug_declaration(die);
	Dwarf_Die unit;
	const int c_plus_plus_17 = 0x2a, c_plus_plus_20 = 0x2b, c17 = 0x2c, fortran_18 = 0x2d;
	int code = dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
	if (code == DW_LANG_C || code == DW_LANG_C89 || code == DW_LANG_C99 ||
	    code == DW_LANG_C11 || code == c17)
		return LANGUAGE_C;
	if (code == DW_LANG_C_plus_plus || code == DW_LANG_C_plus_plus_03 ||
	    code == DW_LANG_C_plus_plus_11 || code == DW_LANG_C_plus_plus_14 ||
	    code == c_plus_plus_17 || code == c_plus_plus_20)
		return LANGUAGE_CXX;
	if (code == DW_LANG_Fortran77 || code == DW_LANG_Fortran90 || code == DW_LANG_Fortran95 ||
	    code == DW_LANG_Fortran03 || code == DW_LANG_Fortran08 || code == fortran_18)
		return LANGUAGE_FORTRAN;
	return LANGUAGE_UNKNOWN;
}

static void add_ranges(debug_range_list *list, Dwarf_Die *die, uint32_t index)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	// Code that the linker dropped is left at address 0 or 1.
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		if (start > 1 && start < end)
			ARRAY_PUSH(list, (struct debug_range){{start, end}, index});
}

void debug_init(struct debug *debug, const struct binary *binary, struct interner *strings)
{
	*debug = (struct debug){.strings = strings};
	Dwarf_Addr bias;
	if (!(debug->dwarf = dwfl_module_getdwarf(binary->module, &bias)))
		return;
	debug->shift = binary->bias - bias;

	Dwarf_CU *at = NULL;
	uint8_t type;
	Dwarf_Die die, split;
	while (dwarf_get_units(debug->dwarf, at, &at, NULL, &type, &die, &split) == 0) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		struct debug_unit unit = {
			die, type == DW_UT_skeleton && split.addr ? split : die, {0}};
		add_ranges(&debug->unit_ranges, &die, ARRAY_PUSH(&debug->units, unit));
	}
	ARRAY_SORT(&debug->unit_ranges, range_compare);
}

void debug_fini(struct debug *debug)
{
	ARRAY_EACH(unit, &debug->units)
		free(unit->functions.items);
	free(debug->units.items);
	free(debug->unit_ranges.items);
	free(debug->scopes.items);
	free(debug->lambdas.items);
	map_fini(&debug->scope_by_die);
	map_fini(&debug->definition_by_die);
	map_fini(&debug->walked_trees);
	free(debug->inlined_calls.items);
	ARRAY_EACH(ranges, &debug->call_ranges)
		free(ranges->items);
	free(debug->call_ranges.items);
	map_fini(&debug->calls_by_die);
}

static bool is_closure(Dwarf_Die *type)
{
	const char *name = dwarf_diename(type);
	if (!cxx_may_name_closure(name))
		return false;
	Dwarf_Die member;
	for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
		const char *member_name = dwarf_diename(&member);
		if (dwarf_tag(&member) == DW_TAG_subprogram && member_name &&
		    starts_with_any(member_name, "operator() ~<lambda>"))
			return true;
	}
	// Clang omits the call operator of a lambda whose code is gone.
	return dwarf_tag(type) == DW_TAG_class_type && (!name || *name == '_');
}

static void walk(struct debug *debug, Dwarf_Die *outer, uint32_t parent, int nesting)
{
	Dwarf_Die die;
	if (nesting > MAX_NESTING)
		return;
	for (int end = dwarf_child(outer, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		bool aggregate = tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
				 tag == DW_TAG_union_type;
		if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
			walk(debug, &die, parent, nesting + 1);
		if (!aggregate && tag != DW_TAG_subprogram && tag != DW_TAG_namespace &&
		    tag != DW_TAG_module && tag != DW_TAG_enumeration_type)
			continue;
		uint32_t scope = ARRAY_PUSH(&debug->scopes, (struct debug_scope){die, parent});
		*map_at(&debug->scope_by_die, (uintptr_t)die.addr) = scope;
		const char *symbol = dwarf_hasattr(&die, DW_AT_specification)
					     ? debug_string(&die, DW_AT_linkage_name)
					     : NULL;
		if (symbol && starts_with(symbol, "_ZZ"))
			*map_at(&debug->definition_by_die,
				(uintptr_t)debug_declaration(&die).addr) = scope;
		const char *file =
			aggregate && is_closure(&die) ? debug_declared_file(debug, &die) : NULL;
		if (file)
			ARRAY_PUSH(&debug->lambdas,
				   (struct debug_lambda){
					   file, (uint32_t)debug_number(&die, DW_AT_decl_line),
					   scope});
		walk(debug, &die, scope, nesting + 1);
	}
}

/** Index the unit's scopes if that is not yet done. Returns the first; the rest follow it. */
static uint32_t walk_unit(struct debug *debug, Dwarf_Die *tree)
{
	uint32_t *first = map_at(&debug->walked_trees, (uintptr_t)tree->addr);
	if (*first != NONE)
		return *first;
	uint32_t start = *first = debug->scopes.count;
	walk(debug, tree, NONE, 0);
	return start;
}

uint32_t debug_unit_scopes(struct debug *debug, Dwarf_Die *die, uint32_t *end)
{
	Dwarf_Die tree;
	if (!dwarf_diecu(die, &tree, NULL, NULL))
		return *end = 0;
	uint32_t first = walk_unit(debug, &tree);
	for (*end = first;
	     *end < debug->scopes.count && debug->scopes.items[*end].die.cu == tree.cu;)
		++*end;
	return first;
}

static uint32_t scope_of(struct debug *debug, Dwarf_Die *die)
{
	Dwarf_Die tree;
	if (dwarf_diecu(die, &tree, NULL, NULL))
		walk_unit(debug, &tree);
	return map_get(&debug->scope_by_die, (uintptr_t)die->addr);
}

bool debug_parent(struct debug *debug, Dwarf_Die *die, Dwarf_Die *parent)
{
	uint32_t scope = scope_of(debug, die);
	if (scope == NONE || debug->scopes.items[scope].parent == NONE)
		return false;
	*parent = debug->scopes.items[debug->scopes.items[scope].parent].die;
	return true;
}

bool debug_is_lambda(struct debug *debug, Dwarf_Die *die, uint32_t *on_line)
{
	uint32_t scope = scope_of(debug, die);
	const struct debug_lambda *own = NULL;
	ARRAY_EACH(lambda, &debug->lambdas)
		if (lambda->scope == scope)
			own = lambda;
	if (!own)
		return false;

	// Lambdas on one line are ordered by column. clang gives none, but lists them in order.
	*on_line = 0;
	uint64_t column = debug_number(die, DW_AT_decl_column);
	ARRAY_EACH(lambda, &debug->lambdas) {
		struct debug_scope *other = &debug->scopes.items[lambda->scope];
		if (lambda->file != own->file || lambda->line != own->line ||
		    other->die.cu != die->cu || other->parent != debug->scopes.items[scope].parent)
			continue;
		uint64_t other_column = debug_number(&other->die, DW_AT_decl_column);
		*on_line += other_column < column || (other_column == column && lambda < own);
	}
	return true;
}

const char *debug_lambda_symbol(struct debug *debug, Dwarf_Die *closure)
{
	Dwarf_Die member;
	for (int end = dwarf_child(closure, &member); !end;
	     end = dwarf_siblingof(&member, &member)) {
		uint32_t scope = map_get(&debug->definition_by_die, (uintptr_t)member.addr);
		if (scope != NONE)
			return debug_string(&debug->scopes.items[scope].die, DW_AT_linkage_name);
	}
	return NULL;
}

static struct debug_unit *unit_at(struct debug *debug, uint64_t address)
{
	const struct debug_range *found = RANGE_FIND(&debug->unit_ranges, address);
	return found ? &debug->units.items[found->index] : NULL;
}

const debug_range_list *debug_unit_functions(struct debug *debug, struct debug_unit *unit)
{
	if (unit->functions.count)
		return &unit->functions;
	uint32_t end;
	for (uint32_t i = debug_unit_scopes(debug, &unit->tree, &end); i < end; i++)
		if (dwarf_tag(&debug->scopes.items[i].die) == DW_TAG_subprogram)
			add_ranges(&unit->functions, &debug->scopes.items[i].die, i);
	// An empty range is added so that a unit without functions is not indexed again.
	ARRAY_PUSH(&unit->functions, (struct debug_range){{0, 0}, 0});
	ARRAY_SORT(&unit->functions, range_compare);
	return &unit->functions;
}

static void list_inlined(struct debug *debug, Dwarf_Die *outer, int nesting,
			 debug_range_list *ranges)
{
	Dwarf_Die die;
	for (int end = dwarf_child(outer, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_inlined_subroutine)
			add_ranges(ranges, &die, ARRAY_PUSH(&debug->inlined_calls, die));
		else if (tag == DW_TAG_lexical_block && nesting <= MAX_NESTING)
			list_inlined(debug, &die, nesting + 1, ranges);
	}
}

/** Where ranges overlap, as some compilers' do, the first to start keeps what it has. */
static void separate_ranges(debug_range_list *ranges)
{
	ARRAY_SORT(ranges, range_compare);
	uint32_t kept = 0;
	ARRAY_EACH(own, ranges) {
		if (kept && own->range.start < ranges->items[kept - 1].range.end)
			own->range.start = ranges->items[kept - 1].range.end;
		if (own->range.start < own->range.end)
			ranges->items[kept++] = *own;
	}
	ranges->count = kept;
}

/** The inlined call directly below @outer that holds @address. */
static bool find_inlined(struct debug *debug, Dwarf_Die *outer, uint64_t address, Dwarf_Die *found)
{
	uint32_t *index = map_at(&debug->calls_by_die, (uintptr_t)outer->addr);
	if (*index == NONE) {
		debug_range_list ranges = {0};
		list_inlined(debug, outer, 0, &ranges);
		separate_ranges(&ranges);
		*index = ARRAY_PUSH(&debug->call_ranges, ranges);
	}
	const struct debug_range *call = RANGE_FIND(&debug->call_ranges.items[*index], address);
	if (call)
		*found = debug->inlined_calls.items[call->index];
	return call;
}

static bool read_row(struct debug *debug, struct debug_unit *unit, Dwarf_Line *row,
		     const char **file, uint32_t *line)
{
	int number;
	if (!row || dwarf_lineno(row, &number) != 0 || number <= 0)
		return false;
	*file = debug_resolve_path(debug, &unit->die, dwarf_linesrc(row, NULL, NULL));
	*line = (uint32_t)number;
	return *file;
}

void debug_locate(struct debug *debug, uint64_t address, struct debug_place *place)
{
	place->file = NULL;
	place->line = place->depth = 0;
	address += debug->shift;
	struct debug_unit *unit = unit_at(debug, address);
	if (!unit)
		return;
	read_row(debug, unit, dwarf_getsrc_die(&unit->die, address), &place->file, &place->line);

	const debug_range_list *functions = debug_unit_functions(debug, unit);
	const struct debug_range *function = RANGE_FIND(functions, address);
	if (!function)
		return;
	place->functions[place->depth++] = debug->scopes.items[function->index].die;
	while (place->depth < MAX_INLINE_DEPTH &&
	       find_inlined(debug, &place->functions[place->depth - 1], address,
			    &place->functions[place->depth]))
		place->depth++;
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address = 0;
	dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
	return address;
}

static bool ends_sequence(Dwarf_Lines *rows, size_t index)
{
	bool ends = false;
	dwarf_lineendsequence(dwarf_onesrcline(rows, index), &ends);
	return ends;
}

static bool same_line(Dwarf_Lines *rows, size_t a, size_t b)
{
	Dwarf_Line *left = dwarf_onesrcline(rows, a), *right = dwarf_onesrcline(rows, b);
	int lines[2] = {0};
	dwarf_lineno(left, &lines[0]);
	dwarf_lineno(right, &lines[1]);
	return lines[0] == lines[1] &&
	       dwarf_linesrc(left, NULL, NULL) == dwarf_linesrc(right, NULL, NULL);
}

/** Whether the function that starts at row @first comes back to that row's line in its own code. */
static bool line_recurs(struct debug *debug, Dwarf_Lines *rows, size_t count, size_t first)
{
	struct debug_place start, place;
	debug_locate(debug, row_address(rows, first) - debug->shift, &start);
	for (size_t i = first; start.depth && i < count && !ends_sequence(rows, i) &&
			       dwarf_haspc(&start.functions[0], row_address(rows, i)) > 0;
	     i++) {
		if (row_address(rows, i) == row_address(rows, first) || !same_line(rows, i, first))
			continue;
		debug_locate(debug, row_address(rows, i) - debug->shift, &place);
		if (place.depth == 1)
			return true;
	}
	return false;
}

bool debug_entry_line(struct debug *debug, uint64_t address, const char **file, uint32_t *line)
{
	address += debug->shift;
	struct debug_unit *unit = unit_at(debug, address);
	Dwarf_Lines *rows;
	size_t count;
	if (!unit || dwarf_getsrclines(&unit->die, &rows, &count) != 0)
		return false;
	size_t low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (row_address(rows, middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	size_t first = low;
	while (first < count && row_address(rows, first) == address && ends_sequence(rows, first))
		first++;
	if (first == count || row_address(rows, first) != address)
		return false;

	// A sequence that ends here may have last rows of no length. libdw sorts them after the
	// mark of its end, which has the same line as the very last.
	size_t own = first;
	for (size_t i = first; first > low && i + 1 < count && row_address(rows, i + 1) == address;
	     i++)
		own = same_line(rows, i, low) ? i + 1 : own;
	if (own != first && line_recurs(debug, rows, count, first))
		own = first;
	return read_row(debug, unit, dwarf_onesrcline(rows, own), file, line);
}
