#include "count/entries.h"

#include "count/landing_pads.h"
#include "symbols/instructions.h"

struct function_range {
	struct range range;
	struct counted_function *function;
};

struct search {
	const struct binary *binary;
	ARRAY(struct function_range) functions; // sorted
	range_list code;                        // all of the module's, sorted
};

static void search_fini(struct search *search)
{
	free(search->functions.items);
	free(search->code.items);
}

static struct function_range *function_at(const struct search *search, uint64_t address)
{
	// Most candidates are stray bytes that lead far away, and this rejects them quickly.
	if (address < search->functions.items[0].range.start ||
	    address >= search->functions.items[search->functions.count - 1].range.end)
		return NULL;
	return RANGE_FIND(&search->functions, address);
}

static void add_entry(const struct search *search, uint64_t address, enum entry entry)
{
	const struct function_range *found = function_at(search, address);
	if (found)
		counted_function_add_entry(found->function, address, entry);
}

/** A function's own jumps are known better from its listing. */
static void note_jump(uint64_t source, uint64_t target, void *search)
{
	const struct function_range *found = function_at(search, target);
	if (found && (source < found->range.start || source >= found->range.end))
		counted_function_add_entry(found->function, target, ENTRY_JUMP);
}

static void note_landing_pad(uint64_t function, uint64_t pad, void *search)
{
	add_entry(search, pad, ENTRY_JUMP);
}

static const uint8_t *bytes_of(const struct search *search, const struct range *range)
{
	return binary_bytes(search->binary, range->start, range->end - range->start);
}

static int compare_addresses(const void *a, const void *b)
{
	return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/**
 * Position-independent x86-64 code forms the address of a table or a label with LEA. A table holds
 * offsets from its own start, and ends where they stop leading to code or another object starts.
 */
static void read_relative_tables(const struct search *search)
{
	const uint64_t lea_size = 7;
	AUTO_ARRAY ARRAY(uint64_t) starts = {0};
	ARRAY_EACH(range, &search->code) {
		const uint8_t *at = bytes_of(search, range);
		for (uint64_t address = range->start; at && address + lea_size <= range->end;
		     address++, at++)
			if (at[1] == 0x8d && (at[0] & 0xfb) == 0x48 && (at[2] & 0xc7) == 5)
				ARRAY_PUSH(&starts,
					   address + lea_size + sign_extend(word_at(at + 3), 32));
	}
	ARRAY_SORT(&starts, compare_addresses);
	for (uint32_t i = 0; i < starts.count; i++) {
		uint64_t start = starts.items[i];
		uint64_t end = i + 1 < starts.count ? starts.items[i + 1] : UINT64_MAX;
		// A label whose address is formed may have anything added to it before the jump.
		const struct function_range *holder = function_at(search, start);
		if (holder && start != holder->range.start &&
		    counted_function_add_entry(holder->function, start, ENTRY_POINTER))
			holder->function->has_unknown_entries = true;
		const uint8_t *entry;
		for (uint64_t at = start; at < end && (entry = binary_bytes(search->binary, at, 4));
		     at += 4) {
			uint64_t target = start + sign_extend(word_at(entry), 32);
			if (!RANGE_FIND(&search->code, target))
				break;
			add_entry(search, target, ENTRY_JUMP);
		}
	}
}

/** GNU C's `&&label - &&base` makes tables of offsets from a label whose address the code forms. */
static void read_label_differences(const struct search *search, struct counted_function *function)
{
	const struct op *end = function->ops + function->hot->instructions.count;
	uint64_t base = NO_TARGET;
	for (const struct op *op = function->ops; op < end; op++) {
		const struct function_range *holder = function_at(search, op->reference);
		if (!holder || holder->function != function || op->reference == base)
			continue;
		if (base != NO_TARGET)
			return; // Code that forms several labels jumps to them as they are.
		base = op->reference;
	}
	for (const struct op *op = function->ops; base != NO_TARGET && op < end; op++) {
		const uint8_t *entry;
		for (uint64_t at = op->reference;
		     at != base && !op->uses_reference &&
		     (entry = binary_bytes(search->binary, at, 4)) &&
		     counted_function_add_entry(function, base + sign_extend(word_at(entry), 32),
						ENTRY_POINTER);
		     at += 4)
			;
	}
}

/** Code at a fixed address has tables of whole addresses, and may have a label as an immediate. */
static void read_immediates(const struct search *search)
{
	ARRAY_EACH(range, &search->functions) {
		ARRAY_EACH(instruction, &range->function->hot->instructions) {
			const char *number = strstr(instruction->text, ",0x");
			uint64_t value = number ? strtoull(number + 1, NULL, 16) : 0;
			if (value != range->range.start && range->function->has_indirect_jump &&
			    counted_function_add_entry(range->function, value, ENTRY_POINTER))
				range->function->has_unknown_entries = true;
		}
	}
}

/**
 * Pointers stand in the data of a module at a fixed address. In any other they are the addends of
 * its relocations, unless those are packed, and its small addresses would match mere numbers.
 */
static void read_pointers(const struct search *search, bool is_fixed)
{
	bool are_in_data = is_fixed;
	for (struct section section = {0}; binary_next_section(search->binary, &section);)
		are_in_data |= strcmp(section.name, ".relr.dyn") == 0;
	for (struct section section = {0}; binary_next_section(search->binary, &section);) {
		const GElf_Shdr *header = &section.header;
		bool has_pointers = header->sh_type == SHT_RELA ||
				    (header->sh_type == SHT_PROGBITS && are_in_data &&
				     (is_fixed || header->sh_flags & SHF_WRITE));
		if (!section.data || !has_pointers ||
		    (header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC)
			continue;
		for (size_t at = -header->sh_addr % 8; at + 8 <= section.data->d_size; at += 8) {
			uint64_t pointer;
			memcpy(&pointer, (const char *)section.data->d_buf + at, sizeof pointer);
			add_entry(search, pointer, ENTRY_POINTER);
		}
	}
}

static struct loaded_bytes section_named(const struct binary *binary, const char *name)
{
	for (struct section section = {0}; binary_next_section(binary, &section);)
		if (section.data && strcmp(section.name, name) == 0)
			return (struct loaded_bytes){.bytes = section.data->d_buf,
						     .size = section.data->d_size,
						     .address = section.header.sh_addr};
	return (struct loaded_bytes){0};
}

static void read_tables(struct search *search, const struct machine *machine)
{
	GElf_Ehdr header;
	bool is_fixed = gelf_getehdr(search->binary->elf, &header) && header.e_type == ET_EXEC;
	landing_pads_find(section_named(search->binary, ".eh_frame"),
			  section_named(search->binary, ".gcc_except_table"), note_landing_pad,
			  search);
	read_pointers(search, is_fixed);
	if (machine->has_fixed_size)
		return;
	read_relative_tables(search);
	ARRAY_EACH(range, &search->functions)
		if (range->function->has_indirect_jump)
			read_label_differences(search, range->function);
	if (is_fixed)
		read_immediates(search);
}

void entries_find(const counted_function_list *functions, const struct resolver_module *module,
		  const hot_function_list *margins)
{
	const struct machine *machine = functions->items[0]->machine;
	AUTO(search_fini) struct search search = {.binary = &module->binary};
	ARRAY_EACH(function, functions)
		ARRAY_PUSH(&search.functions,
			   (struct function_range){(*function)->hot->range, *function});
	ARRAY_SORT(&search.functions, range_compare);
	binary_code_ranges(search.binary, &search.code);
	ARRAY_SORT(&search.code, range_compare);

	ARRAY_EACH(range, &search.code)
		if (bytes_of(&search, range))
			machine->find_jumps(bytes_of(&search, range), range->start,
					    range->end - range->start, note_jump, &search);
	ARRAY_EACH(margin, margins)
		ARRAY_EACH(instruction, &margin->instructions)
			if (control_has_target(instruction->control))
				note_jump(instruction->address, instruction->target, &search);
	if (!getenv(IGNORE_TABLES_VARIABLE)) {
		read_tables(&search, machine);
		return;
	}
	ARRAY_EACH(function, functions)
		(*function)->has_unknown_entries = true;
}
