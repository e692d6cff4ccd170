#include "arch/arch.h"

#include <cpuid.h>
#include <string.h>

// rbx is followed because the loader's trampolines and Intel's realigned frames are based on it.
const struct arch arch = {.pc = 16, .sp = 7, .followed = {6, 3}, .red_zone = 128};

long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

__asm__(".pushsection .text\n"
	".globl arch_call_on_stack\n"
	".hidden arch_call_on_stack\n"
	".type arch_call_on_stack, @function\n"
	"arch_call_on_stack:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	mov %rdx, %rsp\n"
	"	mov %rdi, %rax\n"
	"	mov %rsi, %rdi\n"
	"	call *%rax\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size arch_call_on_stack, . - arch_call_on_stack\n"
	".popsection");

uint64_t arch_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

void arch_read_registers(const ucontext_t *context, uintptr_t registers[ARCH_MAX_REGISTERS])
{
	static const uint8_t slots[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
	for (size_t i = 0; i < sizeof slots; i++)
		registers[i] = (uintptr_t)context->uc_mcontext.gregs[slots[i]];
}

uintptr_t arch_strip_return_address(uintptr_t address)
{
	return address;
}

uint8_t arch_vector_granules(const ucontext_t *context)
{
	return 0;
}

void arch_cpu_model(char model[ARCH_CPU_MODEL_SIZE])
{
	unsigned words[12];
	for (size_t i = 0; i < 3; i++)
		__cpuid(0x80000002 + i, words[4 * i], words[4 * i + 1], words[4 * i + 2],
			words[4 * i + 3]);
	memcpy(model, words, sizeof words);
	model[sizeof words] = '\0';
}

const char *arch_vectors(void)
{
	unsigned eax, ebx, ecx, edx;
	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & bit_OSXSAVE) || !(ecx & bit_AVX))
		return "sse";
	__cpuid_count(7, 0, eax, ebx, ecx, edx);
	return ebx & bit_AVX512F ? "avx512" : ebx & bit_AVX2 ? "avx2" : "sse";
}
