#include "unit.h"

#include "code/flow.h"
#include "code/statement.h"

#include <elf.h>

enum {
	SCALAR = 1 << MIX_SCALAR,
	V128 = 1 << MIX_128,
	V256 = 1 << MIX_256,
	V512 = 1 << MIX_512,
	NEON = 1 << MIX_NEON,
	SVE = 1 << MIX_SVE,
	FMA = 1 << MIX_FMA,
	DIVIDE = 1 << MIX_DIVIDE,
	GATHER = 1 << MIX_GATHER,
};

struct kind {
	const char *text;
	unsigned parts;
};

static void check_kinds(int machine, const struct kind *kinds, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (instruction_parse(machine, kinds[i].text).parts !=
		    (kinds[i].parts | 1u << MIX_ALL))
			fail_msg("%s", kinds[i].text);
}

TEST(x86_arithmetic)
{
	static const struct kind kinds[] = {
		{"addsd  xmm0,QWORD PTR [rax]", SCALAR},
		{"fmulp  st(1),st", SCALAR},
		{"fsqrt", SCALAR | DIVIDE},
		{"mulps  xmm0,xmm1", V128},
		{"addsubpd xmm0,xmm1", V128},
		{"vsqrtpd ymm0,YMMWORD PTR [rax]", V256 | DIVIDE},
		{"vfnmadd231sd xmm0,xmm1,xmm2", SCALAR | FMA},
		{"vfmaddsub132ps zmm0{k1}{z},zmm1,DWORD BCST [rax]", V512 | FMA},
		{"{evex} vmaxpd ymm0,ymm1,ymm2", V256},
		{"vrsqrt14pd zmm0,zmm1", V512},
		{"vgatherdpd ymm0,QWORD PTR [rax+xmm1*8],ymm2", GATHER},
		{"vpgatherqd xmm0,DWORD PTR [rax+ymm1*4],xmm2", GATHER},
		{"vgatherpf0dps DWORD PTR [rax+zmm1*4]{k1}", 0},
		{"vxorpd ymm0,ymm0,ymm0", 0},
		{"vmovapd ymm0,ymm1", 0},
		{"shufps xmm0,xmm1,0x1b", 0},
		{"vpaddd ymm0,ymm1,ymm2", 0},
		{"pmaxsd xmm0,xmm1", 0},
		{"vpminsd ymm0,ymm1,ymm2", 0},
		{"cvtsi2sd xmm0,eax", 0},
		{"fld    QWORD PTR [rax]", 0},
		{"div    rcx", 0},
		{"(bad)", 0},
		{"lock", 0},
		{"", 0},
	};
	check_kinds(EM_X86_64, kinds, COUNT_OF(kinds));
}

TEST(aarch64_arithmetic)
{
	static const struct kind kinds[] = {
		{"fmadd\td0, d1, d2, d3", SCALAR | FMA},
		{"fmul\td0, d1, v2.d[1]", SCALAR},
		{"fmla\tv0.2d, v1.2d, v2.2d", NEON | FMA},
		{"fdiv\tv0.4s, v1.4s, v2.4s", NEON | DIVIDE},
		{"fmad\tz0.d, p0/m, z1.d, z2.d", SVE | FMA},
		{"fsqrt\tz0.s, p0/m, z1.s", SVE | DIVIDE},
		{"faddv\td0, p0, z1.d", SVE},
		{"ld1d\t{z0.d}, p0/z, [x0, z1.d, lsl #3]", GATHER},
		{"ld1d\t{z0.d}, p0/z, [x0, x1, lsl #3]", 0},
		{"ld1\t{v0.2d}, [x0]", 0},
		{"fmov\tz0.d, #1.0", 0},
		{"fcmpe\td0, #0.0", 0},
		{"mla\tv0.4s, v1.4s, v2.4s", 0},
		{"sdiv\tx0, x1, x2", 0},
	};
	check_kinds(EM_AARCH64, kinds, COUNT_OF(kinds));
}

/**
 * @code's instructions, separated by semicolons, lie at 0, 1 and so on. @expected has for each the
 * address of its innermost loop's header, or a dot.
 */
static void check_loops(int machine, const char *code, const char *expected)
{
	AUTO_BUFFER struct buffer listing = {0};
	buffer_add(&listing, "\ncode:     file format binary\n\n0000000000000000 <.data>:\n");
	AUTO_FREE char *copy = xstrdup(code);
	unsigned address = 0;
	for (char *rest = copy; rest;)
		buffer_format(&listing, "  %2x:\t%s\n", address++, strsep(&rest, ";"));
	AUTO_ARRAY instruction_list instructions = {0};
	AUTO_INTERNER struct interner texts = {0};
	listing_parse(machine, listing.bytes, &texts, &instructions);
	assert_int_equal(instructions.count, address);

	AUTO(flow_fini) struct flow flow;
	flow_init(&flow, instructions.items, instructions.count);
	struct buffer found = {0};
	for (uint32_t i = 0; i < flow.count; i++) {
		uint32_t header = flow_loop_of(&flow, flow.block_of[i]);
		if (header == NONE)
			buffer_add_char(&found, '.');
		else
			buffer_format(&found, "%x", flow.blocks.items[header].first);
	}
	assert_owned_equal(buffer_take(&found), expected);
}

TEST(loops_nest)
{
	check_loops(EM_X86_64, "xor eax,eax; inc ebx; inc ecx; jne 0x2; jl 0x1; repz ret",
		    ".1221.");
	check_loops(EM_AARCH64,
		    "cbz\tx0, 0x6; nop; bl\t0x99; tbnz\tw0, #0x1, 0x2; b.ne\t0x1  // b.any, b.x; "
		    "b\t0xfffffffffffffffc; retaa",
		    ".1221..");
}

TEST(backward_jump_is_no_loop)
{
	check_loops(EM_X86_64, "je 0x3; inc eax; ret; dec eax; jmp 0x1", ".....");
}

TEST(block_out_of_line_is_in_its_loop)
{
	check_loops(EM_X86_64, "nop; js 0x5; inc eax; jne 0x1; ret; call 0x99; bnd jmp 0x2",
		    ".111.11");
}

TEST(loop_entered_in_the_middle)
{
	check_loops(EM_X86_64, "jmp 0x3; nop; inc eax; cmp eax,ebx; jl 0x2; ret", "..333.");
	check_loops(EM_X86_64, "je 0x2; inc eax; inc ebx; jl 0x1; ret", ".111.");
}

TEST(switch_is_in_its_loop)
{
	check_loops(EM_X86_64,
		    "nop; notrack jmp rax; cs nop WORD PTR [rax]; inc eax; jmp 0x6; dec eax; "
		    "jne 0x1; ret",
		    ".1.1111.");
}

enum {
	NODES = 12
};

/** Whatever the jumps, the blocks in loops are those that can reach themselves. */
TEST(loops_are_the_cycles)
{
	uint64_t seed = 8;
	for (int round = 0; round < 3000; round++) {
		struct instruction code[NODES];
		for (uint32_t i = 0; i < NODES; i++)
			code[i] = (struct instruction){
				i, random_below(&seed, NODES + 1),
				(enum control)random_below(&seed, CONTROL_STOP + 1), .parts = 0};
		AUTO(flow_fini) struct flow flow;
		flow_init(&flow, code, NODES);
		unsigned reach[NODES] = {0};
		for (uint32_t step = 0; step < NODES * flow.blocks.count; step++) {
			uint32_t block = step % flow.blocks.count;
			ARRAY_EACH(next, &flow.blocks.items[block].successors)
				reach[block] |= 1u << *next | reach[*next];
		}
		for (uint32_t block = 0; block < flow.blocks.count; block++) {
			uint32_t header = flow_loop_of(&flow, block);
			assert_int_equal(header != NONE, reach[block] >> block & 1);
			assert_true(header == NONE ||
				    (reach[block] >> header & reach[header] >> block & 1));
		}
	}
}

static void check_statement(const char *text, uint32_t line, struct statement expected)
{
	AUTO(source_fini) struct source source = {0};
	source_set_text(&source, text);
	struct statement found = statement_find(&source, line);
	assert_memory_equal(&found, &expected, sizeof found);
}

TEST(statements_in_c)
{
	const char *text = "#pragma omp for \\\n collapse(2)\n"
			   "for (;;)\n"
			   "\tfor (;;)\n"
			   "\t{\n"
			   "\t\tif (a)\n"
			   "\t\t\tb();\n"
			   "\t\twhile (c)\n"
			   "\t\t\td(); // for all\n"
			   "\t\tif (e) for (;;) f();\n"
			   "\t}\n"
			   "g();\n";
	check_statement(text, 1, (struct statement){4, 0, 0});
	check_statement(text, 7, (struct statement){4, 0, 0});
	check_statement(text, 8, (struct statement){8, 0, 4});
	check_statement(text, 9, (struct statement){9, 8, 4});
	check_statement(text, 10, (struct statement){10, 0, 4});
	check_statement(text, 12, (struct statement){12, 0, 0});
	check_statement(text, 99, (struct statement){99, 0, 0});
}

TEST(statements_in_fortran)
{
	const char *text = "rows: DO j = 1, m\n"
			   "  a(:, j) = 0\n"
			   "  do i = 1, n\n"
			   "    done = 1\n"
			   "  enddo\n"
			   "END DO rows\n";
	check_statement(text, 2, (struct statement){2, 0, 0});
	check_statement(text, 4, (struct statement){4, 3, 0});
	check_statement(text, 5, (struct statement){3, 0, 0});
	check_statement(text, 6, (struct statement){1, 0, 0});
}

TEST(excerpts_are_short_and_whole)
{
	AUTO_BUFFER struct buffer text = {0};
	buffer_add(&text, "\t a  =\tb; \r\n\nx");
	for (int i = 0; i < 500; i++)
		buffer_add(&text, "é");
	AUTO(source_fini) struct source source = {0};
	source_set_text(&source, text.bytes);
	assert_owned_equal(source_excerpt(&source, 1), "a = b;");
	assert_null(source_excerpt(&source, 2));
	assert_null(source_excerpt(&source, 4));
	AUTO_FREE char *cut = source_excerpt(&source, 3);
	assert_int_equal(strlen(cut), 201);
}

RUN_TESTS(CASE(x86_arithmetic), CASE(aarch64_arithmetic), CASE(loops_nest),
	  CASE(backward_jump_is_no_loop), CASE(block_out_of_line_is_in_its_loop),
	  CASE(loop_entered_in_the_middle), CASE(switch_is_in_its_loop), CASE(loops_are_the_cycles),
	  CASE(statements_in_c), CASE(statements_in_fortran), CASE(excerpts_are_short_and_whole))
