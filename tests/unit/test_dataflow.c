// What passes between a loop's iterations, and what its source says of collapsing and of powers.

#include "base/text.h"
#include "code/dataflow.h"
#include "code/statement.h"
#include "profile/rows.h"
#include "unit.h"

#include <elf.h>

/** The dataflow of the loop whose @body has instructions between semicolons, at addresses from 0.
 */
static uint32_t dataflow_in(int machine, const char *body)
{
	AUTO_FREE char *texts =
		xformat("%s;%s 0x0;ret", body, machine == EM_AARCH64 ? "b.ne" : "jne");
	AUTO_ARRAY instruction_list instructions = {0};
	const char *callees[32] = {0};
	for (char *rest = texts, *text; (text = strsep(&rest, ";"));) {
		struct instruction instruction = instruction_parse(machine, text);
		instruction.address = instructions.count;
		if (instruction.control == CONTROL_CALL)
			callees[instructions.count] = strchr(text, ' ') + 1;
		ARRAY_PUSH(&instructions, instruction);
	}
	AUTO(flow_fini) struct flow flow;
	flow_init(&flow, instructions.items, instructions.count);
	return dataflow_of(&flow, 0, machine == EM_AARCH64, callees) ^ DATAFLOW_IS_KNOWN;
}

TEST(values_are_followed_on_x86)
{
	static const struct {
		uint32_t wanted;
		const char *body;
	} rows[] = {
		{DATAFLOW_SUM, "addsd xmm0,QWORD PTR [rax]"},
		{DATAFLOW_SUM, "vmovsd xmm1,QWORD PTR [rax];vfmadd231sd xmm0,xmm1,xmm1"},
		{DATAFLOW_SUM, "movsd xmm0,QWORD PTR [rax+rbx*8];call exp;addsd xmm0,QWORD PTR "
			       "[rsp];movsd QWORD PTR [rsp],xmm0"},
		{DATAFLOW_PRODUCT, "mulsd xmm0,QWORD PTR [rax]"},
		{DATAFLOW_MAXIMUM, "movsd xmm1,QWORD PTR [rax];maxsd xmm1,xmm0;movapd xmm0,xmm1"},
		{DATAFLOW_MINIMUM, "vminsd xmm0,xmm0,QWORD PTR [rax]"},
		{DATAFLOW_INDUCTION | DATAFLOW_STORES,
		 "movsd QWORD PTR [rax],xmm0;addsd xmm0,xmm1"},
		// These are a prefix sum, a polynomial, a clamped sum and a chain of calls.
		{DATAFLOW_RECURRENCE | DATAFLOW_STORES,
		 "addsd xmm0,QWORD PTR [rax];movsd QWORD PTR [rax],xmm0"},
		{DATAFLOW_RECURRENCE, "vfmadd213sd xmm0,xmm1,QWORD PTR [rax]"},
		{DATAFLOW_RECURRENCE, "addsd xmm0,QWORD PTR [rax];minsd xmm0,xmm1"},
		{DATAFLOW_RECURRENCE, "xorpd xmm0,xmm1;call exp"},
		// These are a sum that is sometimes reset, and a generator of random numbers.
		{DATAFLOW_CARRIES_OTHER, "addsd xmm0,QWORD PTR [rax];je 0x3;pxor xmm0,xmm0"},
		{DATAFLOW_CARRIES_OTHER, "imul rcx,rdx"},
		{DATAFLOW_CARRIES_OTHER,
		 "movsd xmm1,QWORD PTR [rax];comisd xmm1,xmm0;jbe 0x4;movapd xmm0,xmm1"},
		// A constant that a call destroys is made anew.
		{0, "comisd xmm1,QWORD PTR [rax];jbe 0x3;pxor xmm1,xmm1"},
		{0, "call puts"},
		{DATAFLOW_STORES, "vsqrtsd xmm0,xmm0,QWORD PTR [rax];vmovsd QWORD PTR [rax],xmm0"},
		{DATAFLOW_STORES, "mov rcx,QWORD PTR [rsp];mov rcx,QWORD PTR [rcx];movsd QWORD PTR "
				  "[rcx+rax*1],xmm0"},
		{DATAFLOW_STORES | DATAFLOW_STORES_BY_INDEX,
		 "movsxd rcx,DWORD PTR [rax];movsd QWORD PTR [rdx+rcx*8],xmm0"},
		{DATAFLOW_SUM | DATAFLOW_LOADS_BY_INDEX,
		 "movsxd rcx,DWORD PTR [rax];addsd xmm0,QWORD PTR [rdx+rcx*8]"},
		{DATAFLOW_IS_KNOWN, "fadd QWORD PTR [rax]"}, // The x87 is not understood.
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		AUTO_FREE char *body = xformat("%s;add rax,0x8;cmp rax,rsi", rows[i].body);
		if (dataflow_in(EM_X86_64, body) != rows[i].wanted)
			fail_msg("%s gives %#x", body, dataflow_in(EM_X86_64, body));
	}
}

TEST(values_are_followed_on_aarch64)
{
	static const struct {
		uint32_t wanted;
		const char *body;
	} rows[] = {
		{DATAFLOW_SUM, "ldr d1, [x0], #8;fmadd d0, d1, d1, d0"},
		{DATAFLOW_MAXIMUM, "ldr d1, [x0], #8;fmaxnm d0, d0, d1"},
		{DATAFLOW_CARRIES_OTHER, "ldr d1, [x0], #8;fcmpe d1, d0;fcsel d0, d1, d0, gt"},
		{DATAFLOW_RECURRENCE, "ldr d1, [x0], #8;fmadd d0, d0, d2, d1"},
		{DATAFLOW_STORES,
		 "ldr d0, [x1, x0];fmul d0, d0, d2;str d0, [x2, x0];add x0, x0, #0x8"},
		{DATAFLOW_STORES | DATAFLOW_STORES_BY_INDEX,
		 "ldrsw x2, [x0], #4;str d0, [x1, x2, lsl #3]"},
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (dataflow_in(EM_AARCH64, rows[i].body) != rows[i].wanted)
			fail_msg("%s gives %#x", rows[i].body,
				 dataflow_in(EM_AARCH64, rows[i].body));
}

TEST(only_a_loop_within_the_clause_is_collapsed)
{
	static const struct {
		const char *directive;
		bool is_collapsed;
	} rows[] = {{"for collapse(3)", true},
		    {"for collapse(2)", false},
		    {"for simd collapse(3)", false},
		    {"for", false}};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		AUTO_FREE char *text = xformat("#pragma omp %s\nfor (;;)\n for (;;)\n  for (;;)\n",
					       rows[i].directive);
		AUTO(source_fini) struct source source = {0};
		source_set_text(&source, text);
		assert_int_equal(statement_is_collapsed(&source, 4), rows[i].is_collapsed);
	}
}

TEST(only_small_whole_and_half_powers_are_simple)
{
	static const char *const simple[] = {"pow(f(x, y), 3)", "std::pow(x, -1.5) + powf(y, 4.f)",
					     "x**3.0d0 + y", "x ** (-2.5_rp)"};
	static const char *const others[] = {
		"pow(x, 1.4)",    "pow(x, 3 * y)", "pow(x, 3) * pow(x, y)",
		"pow(x, 1. / 3)", "x**2d-1",       "x**(1 + y)",
		"pow(x,",         "pow(x, 100)"};
	for (size_t i = 0; i < COUNT_OF(simple); i++)
		assert_true(statement_has_simple_power(simple[i]));
	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_false(statement_has_simple_power(others[i]));
}

RUN_TESTS(CASE(values_are_followed_on_x86), CASE(values_are_followed_on_aarch64),
	  CASE(only_a_loop_within_the_clause_is_collapsed),
	  CASE(only_small_whole_and_half_powers_are_simple))
