// All that the collector knows about a processor. Everything here is signal-safe.
//
// To port, with NAME as CMAKE_SYSTEM_PROCESSOR and the suffix of libunwind's library, write
// arch/NAME.c, arch/NAME_products.c and arch/NAME_stubs.c with these definitions. The build also
// needs count/arch/NAME.c for counting and roofs/NAME.c for the roofs. The section "Porting" in
// docs/internals.md has every step.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_MAX_REGISTERS 33

/** How many registers, beside the stack pointer, are followed from frame to frame. */
#define ARCH_FOLLOWED 2

/** Registers are numbered as in DWARF and libunwind. */
struct arch {
	uint8_t pc;
	uint8_t sp;
	uint8_t followed[ARCH_FOLLOWED]; // the frame pointer first
	uint8_t red_zone;                // bytes below the stack pointer that a leaf may use
	bool frame_records; // the vDSO chains {frame pointer, return address} pairs, without tables
	bool patched_cfi;   // libunwind needs the help of sigsafe/cfi_patch.h
};

extern const struct arch arch;

/** A system call that leaves errno alone and that no other tool intercepts. Fails as -errno. */
long arch_syscall(long number, long a, long b, long c, long d, long e, long f);

/** Call @function(@argument) on the stack that ends at @top, a multiple of 16. */
void arch_call_on_stack(void (*function)(void *), void *argument, void *top);

/** A counter that rises at a steady rate, and is quicker to read than any clock. */
uint64_t arch_ticks(void);

void arch_read_registers(const ucontext_t *context, uintptr_t registers[ARCH_MAX_REGISTERS]);

/** Returns @address without any pointer-authentication signature. */
uintptr_t arch_strip_return_address(uintptr_t address);

/** The length of the thread's scalable vectors, in units of 64 bits; 0 without any. */
uint8_t arch_vector_granules(const ucontext_t *context);

#define ARCH_VECTOR_SIZE 16
#define ARCH_LONGEST_PRODUCT 12

/** A floating-point multiplication, division or fused multiply-add. */
struct arch_product {
	uint32_t sources; // a bit for each vector register
	uint32_t result;
	uint8_t length; // of the instruction
	uint8_t lane_size;
	uint8_t lanes; // among the first ARCH_VECTOR_SIZE bytes
};

/** Returns false if @code, of ARCH_LONGEST_PRODUCT bytes, starts with any other instruction. */
bool arch_decode_product(const uint8_t *code, struct arch_product *product);

/**
 * The first ARCH_VECTOR_SIZE bytes of each vector register. Returns NULL if the thread's flags say
 * that it has never met a subnormal number, or that it takes them for zero.
 */
const uint8_t *arch_vectors_after_underflow(const ucontext_t *context);

struct rule;
typedef bool arch_code_reader(void *to, uintptr_t from, size_t size);

/**
 * Replace @rule if @address is in code of a fixed form whose unwind data is absent or wrong. Among
 * such code are _init, _fini and their helpers, which the toolchain links into every file. They are
 * short, but take the first page faults of each library. @address is that of the next instruction
 * to run, which follows a call if @is_caller.
 */
void arch_stub_rule(uintptr_t address, bool is_caller, bool has_unwind_data,
		    arch_code_reader *read_code, struct rule *rule);

#define ARCH_CPU_MODEL_SIZE 64
void arch_cpu_model(char model[ARCH_CPU_MODEL_SIZE]);

/** The best vector instructions that this host runs: sse, avx2, avx512, neon or sve. */
const char *arch_vectors(void);
