#include "symbols/references.h"
#include "symbols/symtab.h"
#include "symbols/symtab_load.h"
#include "unit.h"

#ifndef AARCH64_PROGRAM
#define AARCH64_PROGRAM NULL
#endif

static const struct symbol *named(const struct symtab *symtab, const char *name)
{
	ARRAY_EACH(symbol, &symtab->symbols)
		if (strcmp(symbol->name, name) == 0)
			return symbol;
	fail_msg("no symbol is %s", name);
	abort();
}

TEST(aarch64_binary_is_read_on_any_machine)
{
	struct mapped_file recorded = {
		.kept_path = "/nowhere", .path = AARCH64_PROGRAM, .build_id = "a64a0000"};
	if (!recorded.path) {
		print_message("aarch64-linux-gnu-gcc is not installed\n");
		assert_null(getenv("CI"));
		skip();
	}
	AUTO(binary_fini) struct binary binary;
	assert_true(binary_init(&binary, &recorded));
	AUTO(symtab_fini) struct symtab symtab;
	symtab_init(&symtab, &binary);

	ARRAY_EACH(symbol, &symtab.symbols)
		assert_false(symbol->name[0] == '$' ||
			     (symbol->aliases && strchr(symbol->aliases, '$')));
	const struct symbol *stub = named(&symtab, "GOMP_parallel@plt");
	assert_int_equal(stub->range.end - stub->range.start, 16);
	const struct symbol *force = named(&symtab, "force");
	assert_ptr_equal(symtab_find(&symtab, force->range.end - 1), force);
	assert_ptr_not_equal(symtab_find(&symtab, force->range.end), force);

	AUTO_MAP struct map targets = {0};
	*map_at(&targets, named(&symtab, "force._omp_fn.1")->range.start) = 0;
	AUTO_ARRAY reference_list references = {0};
	references_find(&binary, &targets, &references);
	assert_int_equal(references.count, 1);
	ARRAY_EACH(reference, &references)
		assert_ptr_equal(symtab_find(&symtab, reference->site), force);

	recorded.build_id = "a64b0000";
	AUTO(binary_fini) struct binary other;
	assert_false(binary_init(&other, &recorded));
}

RUN_TESTS(CASE(aarch64_binary_is_read_on_any_machine))
