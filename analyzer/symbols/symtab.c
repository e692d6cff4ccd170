#include "symbols/symtab.h"

#include "base/text.h"

const struct symbol *symtab_aliases(const struct symtab *symtab, const struct symbol *symbol,
				    uint32_t *count)
{
	const struct symbol *all = symtab->aliases.items;
	const struct symbol *last =
		range_before(all, symtab->aliases.count, sizeof *all, symbol->range.start);
	uint32_t end = last ? (uint32_t)(last - all) + 1 : 0;
	for (*count = 0; *count < end && all[end - *count - 1].range.start == symbol->range.start;)
		++*count;
	return *count ? all + end - *count : NULL;
}

char *symtab_other_names(const struct symtab *symtab, const struct symbol *symbol, const char *name)
{
	const size_t longest = 1024;
	uint32_t count;
	const struct symbol *aliases = symtab_aliases(symtab, symbol, &count);
	struct buffer names = {0};
	const char *previous = NULL;
	for (uint32_t i = 0; i <= count && names.length <= longest; i++) {
		const char *own = i ? aliases[i - 1].name : symbol->name;
		if (own != previous && compare_optional(own, name) != 0) {
			buffer_separate(&names, " ");
			buffer_add(&names, own);
		}
		previous = own;
	}
	return names.bytes;
}

void symtab_fini(struct symtab *symtab)
{
	free(symtab->symbols.items);
	free(symtab->aliases.items);
	free(symtab->unwind_ranges.items);
	free(symtab->units.items);
	interner_fini(&symtab->names);
}

const struct symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	// A function may have a second entry point, or a smaller function, inside it.
	const int deepest_nesting = 8;
	const struct symbol *symbol =
		range_before(symtab->symbols.items, symtab->symbols.count, sizeof *symbol, address);
	for (int i = 0; symbol && i < deepest_nesting && i <= symbol - symtab->symbols.items; i++)
		if (address < symbol[-i].range.end)
			return symbol - i;
	return NULL;
}
