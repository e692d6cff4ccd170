#include "sigsafe/unwind_rules.h"

#include "sigsafe/cfi_patch.h"
#include "sigsafe/elf_file.h"

#include <string.h>

// A tag is far from any real address, with room for an offset of either sign around it.
#define TAG_SHIFT 40
#define FIRST_TAG (0x4000ull << 48)
#define FIRST_LOAD_TAG 64 // The lower tags stand for registers.
#define MAX_LOADS 64

#define LINE_SIZE 512
#define LOCK_PATIENCE_NS (2 * NS_PER_MS)

static struct libunwind unw;
static unw_addr_space_t address_space;
static atomic_bool ready;
static atomic_bool lock;
static atomic_int unloading;
static void *recovery_point[5];

static struct query {
	struct module *module;
	uintptr_t address;
	bool in_place;
	bool found_entry;
	bool guessed;
	bool unreadable;
	unsigned load_count;
	unw_word_t loads[MAX_LOADS]; // the tagged address that each load tag stands for
	uintptr_t line_start;
	uint8_t line[LINE_SIZE];
	uint8_t granules;
	bool scalable;
} query;

// Compilers write about ten bytes for each way out of a function.
#define MAX_PROGRAM_SIZE 16384
static _Alignas(unw_word_t) uint8_t patched[CFI_PATCH_GROWTH * MAX_PROGRAM_SIZE];

// An entry from .debug_frame, and a search table that leads to it.
static struct {
	int32_t table[2];
	struct respelt_entry entry;
} respelt;

// Under one soname, libunwind 1.6 to 1.8 have a word in unw_dyn_info_t, before the table, that
// earlier and later versions lack. unwind_rules_init() finds out which this copy is.
static bool has_load_offset;

static unw_word_t tag(unsigned number)
{
	return FIRST_TAG + ((unw_word_t)number << TAG_SHIFT);
}

/** The tag nearest to @value, or -1. */
static int tag_of(unw_word_t value, int32_t *offset)
{
	unw_word_t number = (value - FIRST_TAG + (1ull << (TAG_SHIFT - 1))) >> TAG_SHIFT;
	if (number >= FIRST_LOAD_TAG + query.load_count)
		return -1;
	int64_t distance = (int64_t)(value - tag((unsigned)number));
	*offset = (int32_t)distance;
	return distance == *offset ? (int)number : -1;
}

static bool fetch_line(uintptr_t start)
{
	if (sys_read_memory(query.line, start, LINE_SIZE))
		return true;
	if (!io_lock_acquire(IMPATIENT)) {
		query.unreadable = true;
		return false;
	}
	bool fetched = sys_read_memory_by_file(query.line, start, LINE_SIZE);
	io_lock_release();
	return fetched;
}

static bool lies_within(uintptr_t address, size_t size, uintptr_t start, uintptr_t end)
{
	return address >= start && address < end && size <= end - address;
}

/** Read from a module's tables: in place where they cannot vanish, else through the kernel. */
static bool read_tables(void *to, uintptr_t from, size_t size)
{
	const struct module_layout *layout = &query.module->layout;
	if (lies_within(from, size, (uintptr_t)patched, (uintptr_t)patched + sizeof patched) ||
	    lies_within(from, size, (uintptr_t)&respelt, (uintptr_t)(&respelt + 1)) ||
	    (query.in_place && lies_within(from, size, layout->tables_start, layout->tables_end))) {
		memcpy(to, (const void *)from, size);
		return true;
	}
	for (size_t i = 0; i < size; i++) {
		uintptr_t start = (from + i) & ~(uintptr_t)(LINE_SIZE - 1);
		if (!start || start != query.line_start) {
			query.line_start = 0;
			if (!fetch_line(start))
				return false;
			query.line_start = start;
		}
		((uint8_t *)to)[i] = query.line[from + i - start];
	}
	return true;
}

/** Have libunwind run a patched copy of the program that it has just found. */
static void patch_program(const unw_proc_info_t *info)
{
	// libunwind's private struct dwarf_cie_info begins like this, in versions 1.3 to 1.8.
	struct {
		unw_word_t cie_start, cie_end, start, end, code_align, data_align;
	} *program = info->unwind_info;
	static uint8_t original[MAX_PROGRAM_SIZE];
	size_t size = program->end - program->start;
	if (size > sizeof original || !read_tables(original, program->start, size) ||
	    !cfi_patch(original, &size, query.granules, (uint32_t)-program->data_align, patched,
		       &query.scalable))
		return;
	program->start = (uintptr_t)patched;
	program->end = program->start + size;
}

static int access_mem(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
		      void *argument)
{
	int32_t offset;
	if (write)
		return -UNW_EINVAL;
	// On AArch64 libunwind hides that it could not use an entry: it looks at the code and
	// guesses.
	query.guessed |= arch.patched_cfi && query.found_entry && address == query.address;
	if (tag_of(address, &offset) < 0)
		return read_tables(value, address, sizeof *value) ? 0 : -UNW_EINVAL;

	unsigned load = 0;
	while (load < query.load_count && query.loads[load] != address)
		load++;
	if (load == MAX_LOADS)
		return -UNW_EINVAL;
	query.loads[load] = address;
	query.load_count += load == query.load_count;
	*value = tag(FIRST_LOAD_TAG + load);
	return 0;
}

static int access_reg(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
		      void *argument)
{
	if (write || number < 0 || number >= ARCH_MAX_REGISTERS)
		return -UNW_EBADREG;
	*value = number == arch.pc ? query.address : tag((unsigned)number);
	return 0;
}

/** A sorted table of pairs: a function's start, and its entry's distance from `base`. */
struct search_table {
	int32_t format; // says what the starts count from
	uintptr_t start;
	uintptr_t end;
	uintptr_t base;
	uintptr_t pairs;
	size_t count;
};

static bool find_eh_frame_table(struct search_table *table)
{
	// The one layout of .eh_frame_hdr that linkers write: a sorted table of 32-bit pairs.
	struct {
		uint8_t version, pointer_encoding, count_encoding, table_encoding;
		int32_t eh_frame;
		uint32_t count;
	} header;
	const uint8_t udata4 = 0x03, sdata4 = 0x0b, datarel = 0x30;
	const struct module_layout *layout = &query.module->layout;
	if (!layout->eh_frame_hdr || !read_tables(&header, layout->eh_frame_hdr, sizeof header) ||
	    header.version != 1 || (header.pointer_encoding & 0x07) != udata4 ||
	    header.count_encoding != udata4 || header.table_encoding != (datarel | sdata4))
		return false;
	*table = (struct search_table){.format = UNW_INFO_FORMAT_REMOTE_TABLE,
				       .start = layout->code_start,
				       .end = layout->code_end,
				       .base = layout->eh_frame_hdr,
				       .pairs = layout->eh_frame_hdr + sizeof header,
				       .count = header.count};
	return true;
}

static bool find_debug_frame_table(struct search_table *table)
{
	struct module *module = query.module;
	if (!module->debug_frame && !module->lacks_debug_frame) {
		if (!io_lock_acquire(IMPATIENT)) {
			query.unreadable = true;
			return false;
		}
		module->debug_frame = elf_file_debug_frame(module);
		module->lacks_debug_frame = !module->debug_frame;
		io_lock_release();
	}
	struct respelt_entry *entry = &respelt.entry;
	if (!module->debug_frame ||
	    !debug_frame_find(module->debug_frame, module->layout.bias, query.address, entry))
		return false;
	respelt.table[1] = (int32_t)entry->fde_offset;
	*table = (struct search_table){.format = UNW_INFO_FORMAT_IP_OFFSET,
				       .start = entry->start,
				       .end = entry->end,
				       .base = (uintptr_t)entry->bytes,
				       .pairs = (uintptr_t)respelt.table,
				       .count = 1};
	return true;
}

static int search(const struct search_table *table, unw_proc_info_t *info, int need_unwind_info)
{
	struct {
		void *neighbours[2];
		unw_word_t start, end, global_pointer;
		int32_t format, padding;
		unw_word_t rest[8]; // perhaps a load offset; a name, the base, the count, the pairs
	} request = {.start = table->start, .end = table->end, .format = table->format};
	unw_word_t *fields = request.rest + has_load_offset;
	fields[1] = table->base;
	fields[2] = table->count;
	fields[3] = table->pairs;
	return unw.search_unwind_table(address_space, query.address, &request, info,
				       need_unwind_info, NULL);
}

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
			  int need_unwind_info, void *argument)
{
	struct search_table table;
	if (ip != query.address)
		return -UNW_ENOINFO;
	int result =
		find_eh_frame_table(&table) ? search(&table, info, need_unwind_info) : -UNW_ENOINFO;
	if (result == -UNW_ENOINFO && find_debug_frame_table(&table))
		result = search(&table, info, need_unwind_info);
	query.found_entry |= result == 0;
	if (arch.patched_cfi && result == 0 && need_unwind_info && info->unwind_info)
		patch_program(info);
	return result;
}

/** libunwind returns what search_unwind_table() took to its own pool. */
static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
}

static int get_dyn_info_list_addr(unw_addr_space_t space, unw_word_t *address, void *argument)
{
	return -UNW_ENOINFO;
}

/** Express @value, which libunwind gave for @target, in @rule. */
static bool express(struct rule *rule, enum rule_target target, unw_word_t value,
		    unw_word_t caller_sp)
{
	rule->bases[target] = RULE_BASE_UNKNOWN;
	int32_t offset;
	int number = tag_of(value, &offset);
	if (number >= FIRST_LOAD_TAG) {
		if (offset != (target == RULE_SP ? (int16_t)offset : 0))
			return false;
		if (target == RULE_SP)
			rule->sp_addend = (int16_t)offset;
		rule->loads |= 1u << target;

		unw_word_t address = query.loads[number - FIRST_LOAD_TAG];
		number = tag_of(address, &offset);
		int32_t sp_offset = 0;
		if (target != RULE_SP && number >= 0 && number == tag_of(caller_sp, &sp_offset)) {
			number = RULE_BASE_CALLER_SP;
			offset -= sp_offset;
		}
	}
	if (number < 0 || number >= FIRST_LOAD_TAG)
		return false;
	rule->bases[target] = (uint8_t)number;
	rule->offsets[target] = offset;
	return true;
}

static enum rule_kind step(struct rule *rule)
{
	// The cursor has grown between versions, so there is room to spare.
	static unw_cursor_t cursors[4];
	unw_cursor_t *cursor = cursors;
	if (unw.init_remote(cursor, address_space, NULL) < 0)
		return RULE_MISSING;
	int stepped = unw.step(cursor);
	// Without an entry, libunwind guesses from the frame pointer.
	if (stepped < 0 || !query.found_entry || query.guessed)
		return RULE_MISSING;

	unw_word_t sp, pc;
	if (unw.get_reg(cursor, UNW_REG_IP, &pc) < 0 || unw.get_reg(cursor, UNW_REG_SP, &sp) < 0)
		return RULE_MISSING;
	if (pc == 0)
		return RULE_OUTERMOST;
	if (!express(rule, RULE_SP, sp, sp) || !express(rule, RULE_PC, pc, sp))
		return RULE_MISSING;
	for (int i = 0; i < ARCH_FOLLOWED; i++) {
		unw_word_t value = 0;
		unw.get_reg(cursor, arch.followed[i], &value);
		express(rule, RULE_FOLLOWED + i, value, sp);
	}
	// Only a signal's frame holds both values among the saved registers.
	bool saved = (rule->loads & 1u << RULE_SP) && rule->bases[RULE_PC] == arch.sp;
	return saved ? RULE_SIGNAL_FRAME : RULE_STEP;
}

bool unwind_rules_derive(struct module *module, uintptr_t address, bool is_caller, uint8_t granules,
			 struct rule *rule)
{
	query.module = module;
	query.address = address;
	query.in_place = module->permanent || (module->from_start && !unloading);
	query.granules = granules;
	query.found_entry = query.guessed = query.unreadable = query.scalable = false;
	query.load_count = 0;
	query.line_start = 0;

	*rule = (struct rule){0};
	if (__builtin_setjmp(recovery_point) == 0)
		rule->kind = (uint8_t)step(rule);
	rule->scalable = query.scalable;
	rule->granules = granules;

	arch_stub_rule(address + is_caller, is_caller, query.found_entry, read_tables, rule);
	return !query.unreadable;
}

void unwind_rules_abandon(void)
{
	__builtin_longjmp(recovery_point, 1);
}

/** At a function's first instruction, the caller is found from the stack pointer alone. */
static bool gives_known_rule(void)
{
	uintptr_t address = (uintptr_t)arch_call_on_stack;
	struct module *own = modules_find(&(struct module_cache){0}, address);
	struct rule rule;
	return own && unwind_rules_derive(own, address, false, 0, &rule) && query.found_entry &&
	       rule.kind == RULE_STEP && rule.bases[RULE_SP] == arch.sp &&
	       rule.offsets[RULE_SP] == (rule.loads >> RULE_PC & 1) * (int)sizeof address;
}

bool unwind_rules_init(const struct libunwind *library)
{
	unw = *library;
	// Later versions copy more accessors than our header may know of.
	static unw_accessors_t accessors[2] = {{
		.find_proc_info = find_proc_info,
		.put_unwind_info = put_unwind_info,
		.get_dyn_info_list_addr = get_dyn_info_list_addr,
		.access_mem = access_mem,
		.access_reg = access_reg,
	}};
	if (__builtin_setjmp(recovery_point) != 0)
		return false;
	address_space = unw.create_addr_space(accessors, 0);
	// Setting the policy also runs libunwind's own set-up, which must not be left to a handler.
	if (!address_space || unw.set_caching_policy(address_space, UNW_CACHE_NONE) != 0)
		return false;
	has_load_offset = true;
	if (!gives_known_rule())
		has_load_offset = false;
	ready = has_load_offset || gives_known_rule();
	return ready;
}

bool unwind_rules_lock(void)
{
	return ready && sys_lock(&lock, LOCK_PATIENCE_NS);
}

void unwind_rules_unlock(void)
{
	sys_unlock(&lock);
}

void unwind_rules_unloading_begin(void)
{
	unloading++;
	while (ready && lock)
		sys_pause();
}

void unwind_rules_unloading_end(void)
{
	unloading--;
}

void unwind_rules_reset_after_fork(void)
{
	// The thread that was inside libunwind is gone, and has left its pools half changed.
	if (lock)
		ready = false;
}
