#include "arch/arch.h"

#include "sigsafe/rule.h"
#include "sigsafe/sys.h"

#include <signal.h>
#include <string.h>

enum {
	FP = 29,
	LR,
	SP,
	PC
};

const struct arch arch = {
	.pc = PC, .sp = SP, .followed = {FP, LR}, .frame_records = true, .patched_cfi = true};

long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = f;
	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
}

__asm__(".pushsection .text\n"
	".balign 4\n"
	".globl arch_call_on_stack\n"
	".hidden arch_call_on_stack\n"
	".type arch_call_on_stack, %function\n"
	"arch_call_on_stack:\n"
	"	.cfi_startproc\n"
	"	stp x29, x30, [sp, -16]!\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset x29, -16\n"
	"	.cfi_offset x30, -8\n"
	"	mov x29, sp\n"
	"	.cfi_def_cfa_register x29\n"
	"	mov sp, x2\n"
	"	mov x2, x0\n"
	"	mov x0, x1\n"
	"	blr x2\n"
	"	mov sp, x29\n"
	"	ldp x29, x30, [sp], 16\n"
	"	.cfi_def_cfa sp, 0\n"
	"	.cfi_restore x29\n"
	"	.cfi_restore x30\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size arch_call_on_stack, . - arch_call_on_stack\n"
	".popsection");

void arch_read_registers(const ucontext_t *context, uintptr_t registers[ARCH_MAX_REGISTERS])
{
	for (size_t i = 0; i < 31; i++)
		registers[i] = context->uc_mcontext.regs[i];
	registers[arch.sp] = context->uc_mcontext.sp;
	registers[arch.pc] = context->uc_mcontext.pc;
}

uintptr_t arch_strip_return_address(uintptr_t address)
{
	// XPACLRI, spelt as the hint that processors without pointer authentication ignore.
	register uintptr_t x30 __asm__("x30") = address;
	__asm__("hint 7" : "+r"(x30));
	return x30;
}

// From the signal frame, since an SVE instruction would turn SVE on and enlarge later frames.
uint8_t arch_vector_granules(const ucontext_t *context)
{
	const unsigned char *records = context->uc_mcontext.__reserved;
	struct sve_context record;
	for (size_t at = 0; at + sizeof record <= sizeof context->uc_mcontext.__reserved;) {
		memcpy(&record, records + at, sizeof record);
		if (record.head.magic == SVE_MAGIC)
			return (uint8_t)(record.vl / 8);
		if (!record.head.size)
			break;
		// Vectors that do not fit go on in a further space, which begins straight after.
		bool moved = record.head.magic == EXTRA_MAGIC;
		at += record.head.size + (moved ? 16 : 0);
	}
	return 0;
}

/** 0, which is no instruction, where it cannot be read. */
static uint32_t instruction_at(uintptr_t address, arch_code_reader *read_code)
{
	uint32_t instruction;
	return read_code(&instruction, address, sizeof instruction) ? instruction : 0;
}

static bool is_signal_return(uintptr_t address, arch_code_reader *read_code)
{
	const uint32_t mov_x8_rt_sigreturn = 0xd2801168, svc = 0xd4000001;
	// A caller's address is one less than its return address.
	address = (address + 3) & ~(uintptr_t)3;
	if (instruction_at(address, read_code) == svc)
		address -= 4;
	return instruction_at(address, read_code) == mov_x8_rt_sigreturn &&
	       instruction_at(address + 4, read_code) == svc;
}

#define SAVED(member) (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.member))

static const struct rule signal_rule = {
	.kind = RULE_SIGNAL_FRAME,
	.bases = {SP, SP, SP, SP},
	.offsets = {SAVED(sp), SAVED(pc), SAVED(regs[FP]), SAVED(regs[LR])},
	.loads = (1u << RULE_TARGETS) - 1,
};

#define PUSH_X16_LR 0xa9bf7bf0 // the stub that binds lazily starts with this
#define LONGEST_STUB 7

/** Whether linkers use @instruction to work out where a PLT stub or a veneer leads. */
static bool leads_to_jump(uint32_t instruction)
{
	const uint32_t bti_c = 0xd503245f, autia1716 = 0xd503219f;
	return instruction == bti_c || instruction == autia1716 || instruction == PUSH_X16_LR ||
	       (instruction & 0x9f00001f) == 0x90000010 || // adrp x16
	       (instruction & 0xffc003ff) == 0xf9400211 || // ldr x17, [x16, ...]
	       (instruction & 0xffc003ff) == 0x91000210;   // add x16, x16, ...
}

/** How many bytes the linker's stub at @address has pushed; -1 if it is none. */
static int32_t stub_frame_size(uintptr_t address, arch_code_reader *read_code)
{
	const uint32_t br_x16 = 0xd61f0200, br_x17 = 0xd61f0220;
	uint32_t instruction = instruction_at(address, read_code);
	for (uintptr_t i = 1; i < LONGEST_STUB && leads_to_jump(instruction); i++)
		instruction = instruction_at(address + 4 * i, read_code);
	if (address % 4 || (instruction != br_x16 && instruction != br_x17))
		return -1;

	// Other code may jump through these registers too, from inside a frame.
	uint32_t before = instruction_at(address - 4, read_code);
	if (!leads_to_jump(instruction_at(address, read_code)) && !leads_to_jump(before))
		return -1;
	for (uintptr_t i = 2; i < LONGEST_STUB && leads_to_jump(before); i++) {
		if (before == PUSH_X16_LR)
			return 16;
		before = instruction_at(address - 4 * i, read_code);
	}
	return 0;
}

void arch_stub_rule(uintptr_t address, arch_code_reader *read_code, struct rule *rule)
{
	if (is_signal_return(address, read_code)) {
		*rule = signal_rule;
		return;
	}
	int32_t size = stub_frame_size(address, read_code);
	if (size >= 0)
		*rule = (struct rule){
			.kind = RULE_STEP, .bases = {SP, LR, FP, LR}, .offsets = {size}};
}

void arch_cpu_model(char model[ARCH_CPU_MODEL_SIZE])
{
	static const char prefix[] = "MIDR ";
	memcpy(model, prefix, sizeof prefix);
	sys_read_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
		      model + strlen(prefix), ARCH_CPU_MODEL_SIZE - strlen(prefix));
}
