// What single instructions do, as objdump spells them. The answers are from the manuals.

#include "count/arch/machine.h"
#include "unit.h"

#include <elf.h>

struct known {
	const char *text;
	unsigned flops;
	unsigned loaded;
	unsigned stored;
	bool is_masked;
};

static void check(int machine, const struct known *known, size_t count)
{
	for (; count--; known++) {
		struct instruction instruction = instruction_parse(machine, known->text);
		instruction.text = known->text;
		struct op_work work =
			(machine == EM_AARCH64 ? aarch64_work : x86_work)(&instruction);
		if (work.flops != known->flops || work.loaded != known->loaded ||
		    work.stored != known->stored || work.is_masked != known->is_masked)
			fail_msg("%s: %u operations, %u loaded, %u stored, masked %d", known->text,
				 work.flops, work.loaded, work.stored, work.is_masked);
	}
}

TEST(x86_lanes_and_operands)
{
	static const struct known known[] = {
		{"addsd  xmm0,QWORD PTR [rax]", 1, 8, 0, false},
		{"mulps  xmm0,xmm1", 4, 0, 0, false},
		{"vfmadd231pd ymm0,ymm1,YMMWORD PTR [rax+rbx*8]", 8, 32, 0, false},
		{"vfmadd213ss xmm0,xmm1,xmm2", 2, 0, 0, false},
		{"vaddps zmm0{k1},zmm1,DWORD BCST [rax]", 16, 4, 0, true},
		{"vsqrtpd zmm0,zmm1", 8, 0, 0, false},
		{"fmul   QWORD PTR [rsp]", 1, 8, 0, false},
		{"fstp   TBYTE PTR [rsp]", 0, 0, 10, false},
		{"vmovupd ZMMWORD PTR [rdi],zmm0", 0, 0, 64, false},
		{"add    DWORD PTR [rax],0x1", 0, 4, 4, false},
		{"cmp    BYTE PTR [rax],0x1", 0, 1, 0, false},
		{"vgatherdpd ymm0,QWORD PTR [rax+xmm1*8],ymm2", 0, 32, 0, false},
		{"vgatherqps xmm0,DWORD PTR [rax+ymm1*4],xmm2", 0, 16, 0, false},
		{"vscatterdps DWORD PTR [rax+zmm1*4]{k1},zmm0", 0, 0, 64, false},
		{"lea    rax,[rbx+0x8]", 0, 0, 0, false},
		{"nop    WORD PTR [rax+rax*1+0x0]", 0, 0, 0, false},
		{"prefetcht0 BYTE PTR [rax]", 0, 0, 0, false},
		{"vpaddd ymm0,ymm1,ymm2", 0, 0, 0, false},
		{"push   rbx", 0, 0, 8, false},
	};
	check(EM_X86_64, known, COUNT_OF(known));
}

TEST(aarch64_lanes_and_operands)
{
	// SVE's figures are for each 16 bytes of a register.
	static const struct known known[] = {
		{"fmadd\td0, d1, d2, d3", 2, 0, 0, false},
		{"fmla\tv0.4s, v1.4s, v2.s[1]", 8, 0, 0, false},
		{"fdiv\tv0.2d, v1.2d, v2.2d", 2, 0, 0, false},
		{"fmla\tz0.d, p0/m, z1.d, z2.d", 4, 0, 0, true},
		{"fadd\tz0.s, z1.s, z2.s", 4, 0, 0, false},
		{"ldp\tq0, q1, [x0]", 0, 32, 0, false},
		{"ldrsw\tx0, [x1, x2, lsl #2]", 0, 4, 0, false},
		{"strb\tw0, [x1]", 0, 0, 1, false},
		{"ld2\t{v0.2d, v1.2d}, [x0]", 0, 32, 0, false},
		{"ld1r\t{v0.4s}, [x0]", 0, 4, 0, false},
		{"st1\t{v0.2d-v3.2d}, [x0]", 0, 0, 64, false},
		{"ld1w\t{z0.d}, p0/z, [x0]", 0, 8, 0, true},
		{"ldaddal\tw0, w1, [x2]", 0, 4, 4, false},
		{"prfm\tpldl1keep, [x0]", 0, 0, 0, false},
	};
	check(EM_AARCH64, known, COUNT_OF(known));
}

RUN_TESTS(CASE(x86_lanes_and_operands), CASE(aarch64_lanes_and_operands))
