#include "arch/arch.h"

#include "sigsafe/sys.h"

#include <sys/prctl.h>

#include <signal.h>
#include <string.h>

// The followed registers are the frame pointer and the link register.
const struct arch arch = {
	.pc = 32, .sp = 31, .followed = {29, 30}, .frame_records = true, .patched_cfi = true};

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

uint64_t arch_ticks(void)
{
	uint64_t ticks;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

void arch_read_registers(const ucontext_t *context, uintptr_t registers[ARCH_MAX_REGISTERS])
{
	for (size_t i = 0; i < 31; i++)
		registers[i] = context->uc_mcontext.regs[i];
	registers[arch.sp] = context->uc_mcontext.sp;
	registers[arch.pc] = context->uc_mcontext.pc;
}

uintptr_t arch_strip_return_address(uintptr_t address)
{
	// This is XPACLRI, spelt as the hint that processors without pointer authentication ignore.
	register uintptr_t x30 __asm__("x30") = address;
	__asm__("hint 7" : "+r"(x30));
	return x30;
}

// The length is read from the signal frame, since an SVE instruction would turn SVE on and enlarge
// later frames.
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

void arch_cpu_model(char model[ARCH_CPU_MODEL_SIZE])
{
	static const char prefix[] = "MIDR ";
	memcpy(model, prefix, sizeof prefix);
	sys_read_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
		      model + strlen(prefix), ARCH_CPU_MODEL_SIZE - strlen(prefix));
}

const char *arch_vectors(void)
{
	return SYS(prctl, PR_SVE_GET_VL, 0, 0, 0, 0) > 0 ? "sve" : "neon";
}
