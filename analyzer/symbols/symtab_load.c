#include "symbols/symtab_load.h"

#include "base/text.h"
#include "names/files.h"
#include "names/regions.h"
#include "symbols/plt.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <zlib.h>

static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;
	if (left->range.start != right->range.start)
		return ORDER(left->range.start, right->range.start);
	if (left->preference != right->preference)
		return ORDER(left->preference, right->preference);
	size_t lengths[] = {strlen(left->name), strlen(right->name)};
	return lengths[0] != lengths[1] ? ORDER(lengths[0], lengths[1])
					: strcmp(left->name, right->name);
}

/** Rank an alias; lower is better. People know the exported, current name with few underscores. */
static uint8_t preference_of(const char *name, const GElf_Sym *entry)
{
	size_t underscores = starts_with(name, "_Z") ? 0 : strspn(name, "_");
	const char *version = strchr(name, '@');
	return (uint8_t)(64 * (GELF_ST_TYPE(entry->st_info) == STT_NOTYPE) +
			 32 * (GELF_ST_BIND(entry->st_info) == STB_LOCAL) +
			 16 * (version && version[1] != '@') + 8 * starts_with(name, "__GI_") +
			 (underscores < 7 ? underscores : 7));
}

static const char *intern_name(struct symtab *symtab, const char *name)
{
	size_t length = (size_t)(strchrnul(name + 1, '@') - name);
	if (length <= MAX_NAME_LENGTH && !name[length])
		return intern(&symtab->names, name);
	if (length <= MAX_NAME_LENGTH)
		return intern_owned(&symtab->names, xstrndup(name, length));
	return intern_format(&symtab->names, "%.*s#%08lx", MAX_NAME_LENGTH, name,
			     crc32_z(0, (const Bytef *)name, length));
}

/** Note a file symbol, and return the unit of the local symbols that follow it. */
static const char *note_unit(struct symtab *symtab, const char *name, int *others)
{
	enum language language = language_of_file(name);
	if (language == LANGUAGE_UNKNOWN || file_is_startup_code(name))
		return NULL;
	*others += language != LANGUAGE_FORTRAN;
	symtab->all_fortran |= language == LANGUAGE_FORTRAN;
	if (strcmp(name, FLANG_UNIT) == 0)
		return NULL;
	const char *unit = intern(&symtab->names, name);
	ARRAY_PUSH(&symtab->units, unit);
	return unit;
}

/** Returns whether the table is a full one, and not just the exports. */
static bool read_symbols(struct symtab *symtab, const struct binary *binary, struct map *limits)
{
	const char *unit = NULL;
	int other_languages = 0;
	bool full = false;
	for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
		GElf_Sym entry;
		GElf_Addr address;
		GElf_Word section_index;
		Elf *elf;
		const char *name = dwfl_module_getsym_info(binary->module, i, &entry, &address,
							   &section_index, &elf, NULL);
		int type = name ? GELF_ST_TYPE(entry.st_info) : STT_OBJECT;
		if (type == STT_FILE) {
			unit = note_unit(symtab, name, &other_languages);
			full = true;
		}
		bool local = name && GELF_ST_BIND(entry.st_info) == STB_LOCAL;
		// A local label without a type is a place inside a function, or AArch64's $x. The
		// classic Intel compilers mark OpenMP regions so.
		bool function = type == STT_FUNC || type == STT_GNU_IFUNC ||
				(type == STT_NOTYPE &&
				 (!local || entry.st_size || region_parse(name, NULL)));
		GElf_Shdr section;
		if (!function || !*name || section_index == SHN_UNDEF ||
		    !gelf_getshdr(elf_getscn(elf, section_index), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR))
			continue;

		address -= binary->bias;
		uint64_t room = section.sh_addr + section.sh_size - entry.st_value;
		if (!entry.st_size && room <= section.sh_size && room < NONE)
			*map_at(limits, address) = (uint32_t)room;
		ARRAY_PUSH(
			&symtab->symbols,
			(struct symbol){
				.range = {address, address + entry.st_size},
				.name = intern_name(symtab, name),
				.unit = local ? unit : NULL,
				.local = local,
				.is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
				.is_plain = type == STT_FUNC && entry.st_size && !strchr(name, '@'),
				.preference = preference_of(name, &entry),
			});
	}
	symtab->all_fortran &= other_languages == 0;
	return full;
}

static void merge_aliases(struct symtab *symtab)
{
	ARRAY_SORT(&symtab->symbols, compare_symbols);
	struct symbol *symbols = symtab->symbols.items;
	uint32_t kept = 0;
	for (uint32_t i = 0; i < symtab->symbols.count;) {
		struct symbol first = symbols[i];
		uint32_t next = i + 1;
		while (++i < symtab->symbols.count && symbols[i].range.start == first.range.start) {
			if (symbols[i].range.end > first.range.end)
				first.range.end = symbols[i].range.end;
			ARRAY_PUSH(&symtab->aliases, symbols[i]);
		}
		if (i > next)
			first.aliases = intern_owned(
				&symtab->names, symtab_other_names(symtab, &first, first.name));
		symbols[kept++] = first;
	}
	symtab->symbols.count = kept;
}

/** The region at @index lasts until the next region or function, or its parent's end. */
static uint64_t region_end(const struct symtab *symtab, uint32_t index, uint64_t parent_end)
{
	for (const struct symbol *next = &symtab->symbols.items[index + 1];
	     next < symtab->symbols.items + symtab->symbols.count && next->range.start < parent_end;
	     next++)
		if (next->range.end > next->range.start || region_parse(next->name, NULL))
			return next->range.start;
	return parent_end;
}

/**
 * Give a size to the symbols that lack one, as those from assembly often do. The unwind entry gives
 * it; failing that, a @full table shows where the next function starts. A sizeless symbol inside
 * another is only a label, and is dropped, unless it starts a region.
 */
static void bound_sizeless(struct symtab *symtab, const struct map *limits, bool full)
{
	struct symbol *symbols = symtab->symbols.items;
	const range_list *entries = &symtab->unwind_ranges;
	uint32_t kept = 0;
	uint64_t enclosing_end = 0;
	for (uint32_t i = 0; i < symtab->symbols.count; i++) {
		struct range *range = &symbols[i].range;
		if (range->end == range->start && range->start < enclosing_end) {
			if (region_parse(symbols[i].name, NULL))
				range->end = region_end(symtab, i, enclosing_end);
		} else if (range->end == range->start) {
			const struct range *entry = range_before(entries->items, entries->count,
								 sizeof *entry, range->start);
			const struct range *next = entry ? entry + 1 : entries->items;
			uint32_t room = map_get(limits, range->start);
			if (entry && entry->start == range->start)
				range->end = entry->end;
			else if (full && room != NONE)
				range->end = range->start + room;
			if (next && next < entries->items + entries->count &&
			    next->start < range->end)
				range->end = next->start;
			if (i + 1 < symtab->symbols.count &&
			    symbols[i + 1].range.start < range->end)
				range->end = symbols[i + 1].range.start;
		}
		enclosing_end = range->end > enclosing_end ? range->end : enclosing_end;
		if (range->end > range->start)
			symbols[kept++] = symbols[i];
	}
	symtab->symbols.count = kept;
}

void symtab_init(struct symtab *symtab, const struct binary *binary)
{
	*symtab = (struct symtab){0};
	binary_unwind_ranges(binary, &symtab->unwind_ranges);
	AUTO_MAP struct map limits = {0}; // from a sizeless symbol to the end of its section
	bool full = read_symbols(symtab, binary, &limits);
	merge_aliases(symtab);
	bound_sizeless(symtab, &limits, full);
	plt_add_symbols(symtab, binary);
	ARRAY_SORT(&symtab->symbols, compare_symbols);
}

/** The lines of the kernel's list for the last address at or before one that is wanted. */
struct nearest_lines {
	uint64_t address;
	struct buffer lines; // each from the letter for its type on
};

/** The value of eight hexadecimal digits. */
static uint64_t read_eight_digits(const char *text)
{
	uint64_t word;
	memcpy(&word, text, sizeof word);
	word = __builtin_bswap64(word);
	word = (word & 0x0f0f0f0f0f0f0f0f) + 9 * (word >> 6 & 0x0101010101010101);
	word = (word | word >> 4) & 0x00ff00ff00ff00ff;
	word = (word | word >> 8) & 0x0000ffff0000ffff;
	return (word | word >> 16) & 0xffffffff;
}

/** The first of the sorted @wanted addresses that is not below @address. It is often @guess. */
static uint32_t first_not_below(const address_list *wanted, uint64_t address, uint32_t guess)
{
	if ((guess == wanted->count || wanted->items[guess] >= address) &&
	    (!guess || wanted->items[guess - 1] < address))
		return guess;
	uint32_t low = 0;
	for (uint32_t high = wanted->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		if (wanted->items[middle] < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/** Fill @nearest, by wanted address. Returns false if @list has the kernel's code only in part. */
static bool find_nearest_lines(FILE *list, bool any_boot, uint64_t address_mask,
			       const address_list *wanted, struct nearest_lines *nearest)
{
	AUTO_FREE char *line = NULL;
	size_t size = 0;
	uint64_t start = 0;
	uint32_t index = 0;
	bool ended = false;
	ssize_t length;
	for (int zeros = 0;
	     !ended && zeros < 10000 && (length = getline(&line, &size, list)) > 0;) {
		// A line has 16 digits, a letter and a name, with spaces between.
		const int digits = 16;
		if (length < digits + 5 || line[digits] != ' ' || line[length - 1] != '\n')
			continue;
		uint64_t address = read_eight_digits(line) << 32 | read_eight_digits(line + 8);
		const char *rest = line + digits;
		zeros += !address;
		if (!address)
			continue;
		if (any_boot && strcmp(rest + 3, "_stext\n") == 0)
			start = address;
		if (any_boot && !start)
			continue;
		ended = any_boot && strcmp(rest + 3, "_etext\n") == 0;
		address = (address - start) & address_mask;
		index = first_not_below(wanted, address, index);
		if (index == wanted->count || address < nearest[index].address)
			continue;
		if (address > nearest[index].address)
			nearest[index].lines.length = 0;
		nearest[index].address = address;
		buffer_add_bytes(&nearest[index].lines, rest + 1,
				 (size_t)(line + length - rest - 1));
	}
	return ended || !any_boot;
}

static void add_kernel_symbol(struct symtab *symtab, uint64_t address, char *line)
{
	// The list gives no sizes. Data symbols and end markers show where code stops.
	char type = line[0], *name = line + 2;
	name[strcspn(name, "\t ")] = '\0';
	bool code = strchr("tTwW", type) && !is_one_of(name, strlen(name), "_etext _einittext");
	const uint64_t longest = 65536;
	ARRAY_PUSH(
		&symtab->symbols,
		(struct symbol){
			.range = {address, address + (code ? longest : 0)},
			.name = intern(&symtab->names, name),
			.preference = (uint8_t)(128 * !code + 64 * (strstr(name, "text") != NULL) +
						32 * (type == 't') + (name[0] == '_')),
		});
}

void symtab_init_kernel(struct symtab *symtab, const char *path, bool any_boot,
			uint64_t address_mask, const address_list *wanted)
{
	*symtab = (struct symtab){0};
	FILE *list = wanted->count ? fopen(path, "re") : NULL;
	if (!list)
		return;
	// A file in /proc would be read a kilobyte at a time.
	char room[16384];
	setvbuf(list, room, _IOFBF, sizeof room);
	__fsetlocking(list, FSETLOCKING_BYCALLER);
	AUTO_FREE struct nearest_lines *nearest = xcalloc(wanted->count, sizeof *nearest);
	// In a copy that was cut short, the last function would take the time of those after it.
	bool is_whole = find_nearest_lines(list, any_boot, address_mask, wanted, nearest);
	fclose(list);
	for (uint32_t i = 0; i < wanted->count; i++) {
		for (char *rest = is_whole ? nearest[i].lines.bytes : NULL; rest && *rest;) {
			char *line = strsep(&rest, "\n");
			if (strlen(line) > 2)
				add_kernel_symbol(symtab, nearest[i].address, line);
		}
		free(nearest[i].lines.bytes);
	}
	merge_aliases(symtab);
	for (uint32_t i = 1; i < symtab->symbols.count; i++) {
		struct symbol *symbol = &symtab->symbols.items[i];
		if (symbol[-1].range.end > symbol->range.start)
			symbol[-1].range.end = symbol->range.start;
	}
}
