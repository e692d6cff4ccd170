// What single instructions do, as objdump spells them. The answers are from the manuals.
// tests/system/test_work_spellings.py checks the spellings against the assembler and objdump.

#include "count/arch/machine.h"
#include "count/same_work.h"
#include "unit.h"

#include <elf.h>

enum {
	MASKED = 1,
	SCALABLE = 2,
	MOVES_MORE = 4,
	FLOPS_UNKNOWN = 8
};

struct known {
	const char *text;
	unsigned flops;
	unsigned loaded;
	unsigned stored;
	unsigned marks;
};

static void check(int machine, const struct known *known, size_t count)
{
	for (; count--; known++) {
		struct instruction instruction = instruction_parse(machine, known->text);
		instruction.text = known->text;
		struct op_work work =
			(machine == EM_AARCH64 ? aarch64_work : x86_work)(&instruction);
		unsigned marks = work.is_masked * MASKED | work.is_scalable * SCALABLE |
				 work.moves_more * MOVES_MORE | work.flops_unknown * FLOPS_UNKNOWN;
		if (work.flops != known->flops || work.loaded != known->loaded ||
		    work.stored != known->stored || marks != known->marks)
			fail_msg("%s: %u operations, %u loaded, %u stored, marks %u", known->text,
				 work.flops, work.loaded, work.stored, marks);
	}
}

TEST(x86_lanes_and_operands)
{
	static const struct known known[] = {
		{"addsd  xmm0,QWORD PTR [rax]", 1, 8, 0, 0},
		{"mulps  xmm0,xmm1", 4, 0, 0, 0},
		{"vfmadd231pd ymm0,ymm1,YMMWORD PTR [rax+rbx*8]", 8, 32, 0, 0},
		{"vfmadd213ss xmm0,xmm1,xmm2", 2, 0, 0, 0},
		{"vaddps zmm0{k1},zmm1,DWORD BCST [rax]", 16, 4, 0, MASKED},
		{"vsqrtpd zmm0,zmm1", 8, 0, 0, 0},
		{"fmul   QWORD PTR [rsp]", 1, 8, 0, 0},
		{"fstp   TBYTE PTR [rsp]", 0, 0, 10, 0},
		{"vmovupd ZMMWORD PTR [rdi],zmm0", 0, 0, 64, 0},
		{"add    DWORD PTR [rax],0x1", 0, 4, 4, 0},
		{"cmp    BYTE PTR [rax],0x1", 0, 1, 0, 0},
		{"vgatherdpd ymm0,QWORD PTR [rax+xmm1*8],ymm2", 0, 32, 0, MASKED},
		{"vgatherqps xmm0,DWORD PTR [rax+ymm1*4],xmm2", 0, 16, 0, MASKED},
		{"vscatterdps DWORD PTR [rax+zmm1*4]{k1},zmm0", 0, 0, 64, MASKED},
		{"lea    rax,[rbx+0x8]", 0, 0, 0, 0},
		{"nop    WORD PTR [rax+rax*1+0x0]", 0, 0, 0, 0},
		{"prefetcht0 BYTE PTR [rax]", 0, 0, 0, 0},
		{"vpaddd ymm0,ymm1,ymm2", 0, 0, 0, 0},
		{"push   rbx", 0, 0, 8, 0},
	};
	check(EM_X86_64, known, COUNT_OF(known));
}

TEST(aarch64_lanes_and_operands)
{
	// SVE's figures are for each 16 bytes of a register.
	static const struct known known[] = {
		{"fmadd\td0, d1, d2, d3", 2, 0, 0, 0},
		{"fmla\tv0.4s, v1.4s, v2.s[1]", 8, 0, 0, 0},
		{"fdiv\tv0.2d, v1.2d, v2.2d", 2, 0, 0, 0},
		{"fmla\tz0.d, p0/m, z1.d, z2.d", 4, 0, 0, SCALABLE | MASKED},
		{"fadd\tz0.s, z1.s, z2.s", 4, 0, 0, SCALABLE},
		{"ldp\tq0, q1, [x0]", 0, 32, 0, 0},
		{"ldrsw\tx0, [x1, x2, lsl #2]", 0, 4, 0, 0},
		{"strb\tw0, [x1]", 0, 0, 1, 0},
		{"ld2\t{v0.2d, v1.2d}, [x0]", 0, 32, 0, 0},
		{"ld1r\t{v0.4s}, [x0]", 0, 4, 0, 0},
		{"st1\t{v0.2d-v3.2d}, [x0]", 0, 0, 64, 0},
		{"ld1w\t{z0.d}, p0/z, [x0]", 0, 8, 0, SCALABLE | MASKED},
		{"ldaddal\tw0, w1, [x2]", 0, 4, 4, 0},
		{"prfm\tpldl1keep, [x0]", 0, 0, 0, 0},
	};
	check(EM_AARCH64, known, COUNT_OF(known));
}

TEST(x86_sums_of_products_and_small_types)
{
	static const struct known known[] = {
		{"dpps   xmm0,xmm1,0xff", 7, 0, 0, 0},
		{"dpps   xmm0,xmm1,0x71", 5, 0, 0, 0},
		{"dpps   xmm0,xmm1,0xf", 0, 0, 0, 0},
		{"vdpps  ymm0,ymm1,YMMWORD PTR [rax],0xf1", 14, 32, 0, 0},
		{"dppd   xmm0,xmm1,0xff", 3, 0, 0, 0},
		{"vhaddpd ymm0,ymm1,ymm2", 4, 0, 0, 0},
		{"vaddph zmm0,zmm1,WORD BCST [rax]", 32, 2, 0, 0},
		{"vfmadd231sh xmm0,xmm1,xmm2", 2, 0, 0, 0},
		{"vfmsubadd132ph ymm0,ymm1,ymm2", 32, 0, 0, 0},
		{"vdpbf16ps zmm0,zmm1,zmm2", 64, 0, 0, 0},
		{"vfmulcph zmm0,zmm1,zmm2", 96, 0, 0, 0},
		{"vfcmaddcph xmm0,xmm1,xmm2", 32, 0, 0, 0},
		{"vfmaddcsh xmm0,xmm1,xmm2", 8, 0, 0, 0},
		{"v4fmaddps zmm0,zmm4,XMMWORD PTR [rax]", 128, 16, 0, 0},
		{"vfmaddpd ymm0,ymm1,ymm2,ymm3", 8, 0, 0, 0},
		{"vrangepd zmm0,zmm1,zmm2,0x5", 8, 0, 0, 0},
		{"vscalefsd xmm0,xmm1,xmm2", 1, 0, 0, 0},
		// These look like arithmetic, but are not.
		{"vcvtne2ps2bf16 zmm0,zmm1,zmm2", 0, 0, 0, 0},
		{"vpdpbusd zmm0,zmm1,zmm2", 0, 0, 0, 0},
		{"pminsd xmm0,xmm1", 0, 0, 0, 0},
		{"vcmpltpd k1{k2},zmm0,zmm1", 0, 0, 0, 0},
		{"roundsd xmm0,xmm1,0x9", 0, 0, 0, 0},
		{"tdpbssd tmm0,tmm1,tmm2", 0, 0, 0, 0},
		{"rdsspd eax", 0, 0, 0, 0},
		{"fchs", 0, 0, 0, 0},
	};
	check(EM_X86_64, known, COUNT_OF(known));
}

TEST(x86_memory)
{
	static const struct known known[] = {
		{"vbroadcastsd zmm0,QWORD PTR [rax]", 0, 8, 0, 0},
		{"vmaskmovpd YMMWORD PTR [rax],ymm1,ymm2", 0, 0, 32, MASKED},
		{"vpmaskmovd xmm0,xmm1,XMMWORD PTR [rax]", 0, 16, 0, MASKED},
		{"maskmovdqu xmm0,xmm1", 0, 0, 16, MASKED},
		{"vcompresspd ZMMWORD PTR [rax]{k1},zmm0", 0, 0, 64, MASKED},
		{"vpmovqb QWORD PTR [rax],zmm0", 0, 0, 8, 0},
		{"vlddqu ymm0,[rax]", 0, 32, 0, 0},
		{"movs   QWORD PTR es:[rdi],QWORD PTR ds:[rsi]", 0, 8, 8, 0},
		{"cmps   BYTE PTR ds:[rsi],BYTE PTR es:[rdi]", 0, 2, 0, 0},
		{"xlat   BYTE PTR ds:[rbx]", 0, 1, 0, 0},
		{"cmpxchg16b OWORD PTR [rax]", 0, 16, 16, 0},
		{"mov    rax,QWORD PTR fs:0x28", 0, 8, 0, 0},
		{"call   QWORD PTR [rax]", 0, 8, 8, 0},
		{"pop    QWORD PTR [rax]", 0, 8, 8, 0},
		{"push   ax", 0, 0, 2, 0},
		{"xacquire lock add DWORD PTR [rax],0x1", 0, 4, 4, 0},
		{"popcnt rax,rbx", 0, 0, 0, 0},
	};
	check(EM_X86_64, known, COUNT_OF(known));
}

TEST(x86_unknown_work_is_marked)
{
	static const struct known known[] = {
		{"tdpbf16ps tmm0,tmm1,tmm2", 0, 0, 0, FLOPS_UNKNOWN},
		{"tdpfp16ps tmm0,tmm1,tmm2", 0, 0, 0, FLOPS_UNKNOWN},
		{"vexp2pd zmm0,zmm1", 0, 0, 0, FLOPS_UNKNOWN},
		{"pfmul  mm0,mm1", 0, 0, 0, FLOPS_UNKNOWN},
		{"fsin", 0, 0, 0, FLOPS_UNKNOWN},
		{"fprem", 0, 0, 0, FLOPS_UNKNOWN},
		{"tileloadd tmm0,[rax+rbx*1]", 0, 0, 0, MOVES_MORE},
		{"xsavec [rsp+0x40]", 0, 0, 0, MOVES_MORE},
		{"fnstenv [rax]", 0, 0, 0, MOVES_MORE},
		{"movdir64b rax,[rbx]", 0, 0, 0, MOVES_MORE},
		{"movabs rax,ds:0x123456789", 0, 0, 0, MOVES_MORE},
		{"enter  0x10,0x2", 0, 0, 0, MOVES_MORE},
		{"rep stos QWORD PTR es:[rdi],rax", 0, 0, 0, MOVES_MORE},
		{"clzero", 0, 0, 0, MOVES_MORE},
	};
	check(EM_X86_64, known, COUNT_OF(known));
}

TEST(aarch64_sums_of_products_and_small_types)
{
	static const struct known known[] = {
		{"fmla\tv0.8h, v1.8h, v2.8h", 16, 0, 0, 0},
		{"fmlal\tv0.4s, v1.4h, v2.4h", 8, 0, 0, 0},
		{"bfmlalb\tv0.4s, v1.8h, v2.8h", 8, 0, 0, 0},
		{"bfdot\tv0.2s, v1.4h, v2.4h", 8, 0, 0, 0},
		{"bfdot\tz0.s, z1.h, z2.h", 16, 0, 0, SCALABLE},
		{"bfmmla\tv0.4s, v1.8h, v2.8h", 32, 0, 0, 0},
		{"fmmla\tz0.s, z1.s, z2.s", 16, 0, 0, SCALABLE},
		{"fmmla\tz0.d, z1.d, z2.d", 8, 0, 0, SCALABLE},
		{"fcmla\tv0.2d, v1.2d, v2.2d, #90", 4, 0, 0, 0},
		{"fcadd\tv0.4s, v1.4s, v2.4s, #90", 4, 0, 0, 0},
		{"frecps\tv0.4s, v1.4s, v2.4s", 8, 0, 0, 0},
		{"ftmad\tz0.d, z0.d, z1.d, #3", 4, 0, 0, SCALABLE},
		{"faddp\td0, v1.2d", 1, 0, 0, 0},
		{"faddp\tv0.4s, v1.4s, v2.4s", 4, 0, 0, 0},
		{"fmaxnmv\ts0, v1.4s", 3, 0, 0, 0},
		{"fadda\td0, p0, d0, z1.d", 2, 0, 0, SCALABLE | MASKED},
		{"fdiv\td0, d1, d2", 1, 0, 0, 0},
		// These look like arithmetic, but are not.
		{"bfi\tx0, x1, #3, #4", 0, 0, 0, 0},
		{"bfcvt\th0, s1", 0, 0, 0, 0},
		{"fcmlt\tv0.2d, v1.2d, #0.0", 0, 0, 0, 0},
		{"fneg\tz0.d, p0/m, z1.d", 0, 0, 0, 0},
		{"sdot\tv0.4s, v1.16b, v2.16b", 0, 0, 0, 0},
	};
	check(EM_AARCH64, known, COUNT_OF(known));
}

TEST(aarch64_memory)
{
	static const struct known known[] = {
		{"ldr\td0, 0x0", 0, 8, 0, 0},
		{"ldrab\tx0, [x1]", 0, 8, 0, 0},
		{"ldpsw\tx0, x1, [x2]", 0, 8, 0, 0},
		{"ldaxp\tx0, x1, [x2]", 0, 16, 0, 0},
		{"stlxr\tw0, x1, [x2]", 0, 0, 8, 0},
		{"stxp\tw0, x1, x2, [x3]", 0, 0, 16, 0},
		{"caspal\tx0, x1, x2, x3, [x4]", 0, 16, 16, 0},
		{"swpalh\tw0, w1, [x2]", 0, 2, 2, 0},
		{"ld64b\tx0, [x8]", 0, 64, 0, 0},
		{"ld1\t{v0.s}[1], [x0]", 0, 4, 0, 0},
		{"ld1rd\t{z0.d}, p0/z, [x0]", 0, 8, 0, MASKED},
		{"ld1d\t{z0.d}, p0/z, [x0, z1.d, lsl #3]", 0, 16, 0, SCALABLE | MASKED},
		{"str\tp0, [x0]", 0, 0, 2, SCALABLE},
		{"adr\tz0.d, [z1.d, z2.d]", 0, 0, 0, 0},
		{"mov\tv0.s[1], w0", 0, 0, 0, 0},
	};
	check(EM_AARCH64, known, COUNT_OF(known));
}

TEST(aarch64_unknown_work_is_marked)
{
	static const struct known known[] = {
		{"fmopa\tza0.s, p0/m, p1/m, z0.s, z1.s", 0, 0, 0, FLOPS_UNKNOWN},
		{"bfmops\tza0.s, p0/m, p1/m, z0.h, z1.h", 0, 0, 0, FLOPS_UNKNOWN},
		{"ld1w\t{za0h.s[w12, 0]}, p0/z, [x0, x1, lsl #2]", 0, 0, 0, MOVES_MORE},
		{"str\tza[w12, 0], [x0]", 0, 0, 0, MOVES_MORE},
		{"smstart", 0, 0, 0, MOVES_MORE | FLOPS_UNKNOWN},
		{"cpyfp\t[x0]!, [x1]!, x2!", 0, 0, 0, MOVES_MORE},
		{"setm\t[x0]!, x1!, x2", 0, 0, 0, MOVES_MORE},
		{"stzg\tx0, [x1]", 0, 0, 0, MOVES_MORE},
		{"dc\tzva, x0", 0, 0, 0, MOVES_MORE},
	};
	check(EM_AARCH64, known, COUNT_OF(known));
}

// No assembler need know these: some are of processors to come, and others are no instructions.
TEST(unlisted_instructions_are_not_taken_for_no_work)
{
	static const struct known x86[] = {
		{"(bad)", 0, 0, 0, MOVES_MORE | FLOPS_UNKNOWN},
		{"vnovelpd zmm0,zmm1,ZMMWORD PTR [rax]", 0, 64, 0, FLOPS_UNKNOWN},
		{"novel  QWORD PTR [rax],rbx", 0, 0, 0, MOVES_MORE},
	};
	check(EM_X86_64, x86, COUNT_OF(x86));
	static const struct known aarch64[] = {
		{".inst\t0xc1a01800 ; undefined", 0, 0, 0, MOVES_MORE | FLOPS_UNKNOWN},
		{"fdot\tz0.s, z1.b, z2.b", 0, 0, 0, FLOPS_UNKNOWN},
		{"fmmla\tz0.s, z1.h, z2.h", 0, 0, 0, FLOPS_UNKNOWN},
		{"fmla\tza.s[w8, 0, vgx2], {z0.s-z1.s}, z2.s", 0, 0, 0, FLOPS_UNKNOWN},
		{"rcwswp\tx0, x1, [x2]", 0, 0, 0, MOVES_MORE},
	};
	check(EM_AARCH64, aarch64, COUNT_OF(aarch64));
}

static void wall_times_of_a_busy_machine_prove_no_deadline(void **state)
{
	// The recorded run took 10 s of CPU time and 20 s of wall time.
	static const struct {
		double run_queue_s, counted_cpu_s, counted_wall_s;
		enum deadline_evidence evidence;
	} rows[] = {
		{0, 15, 20.4, DEADLINE_SURE},   {10, 15, 20.4, DEADLINE_POSSIBLE},
		{10, 15, 20.01, DEADLINE_SURE}, {10, 10.1, 30, DEADLINE_SURE},
		{10, 15, 22, DEADLINE_UNSEEN},  {0, 15, 22, DEADLINE_UNSEEN},
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct run_times times = {.overhead = 0.4,
					  .recorded_cpu_ns = 10e9,
					  .recorded_wall_ns = 20e9,
					  .recorded_run_queue_ns = 1e9 * rows[i].run_queue_s,
					  .counted_cpu_ns = 1e9 * rows[i].counted_cpu_s,
					  .counted_wall_ns = 1e9 * rows[i].counted_wall_s};
		assert_int_equal(deadline_evidence_of(&times), rows[i].evidence);
	}
}

RUN_TESTS(CASE(wall_times_of_a_busy_machine_prove_no_deadline), CASE(x86_lanes_and_operands),
	  CASE(aarch64_lanes_and_operands), CASE(x86_sums_of_products_and_small_types),
	  CASE(x86_memory), CASE(x86_unknown_work_is_marked),
	  CASE(aarch64_sums_of_products_and_small_types), CASE(aarch64_memory),
	  CASE(aarch64_unknown_work_is_marked),
	  CASE(unlisted_instructions_are_not_taken_for_no_work))
