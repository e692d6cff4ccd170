#include "roofs/kernels.h"

#include <sys/prctl.h>

// Registers 8 to 15 are left out, since a function has to keep them.
#define CHAINS "0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
#define CHAIN_COUNT 23

// Each chain works on a register of its own, which is \n in @instruction. All values are zero
// before @set_up.
#define DEFINE_PEAK(name, start, set_up, instruction)                                              \
	static __attribute__((noinline)) void name(long passes)                                    \
	{                                                                                          \
		__asm__ volatile(start "\n.irp n," CHAINS                                          \
				       ",31\nmovi v\\n\\().2d, #0\n.endr\n" set_up                 \
				       "\n1:\n.irp n," CHAINS "\n" instruction "\n.endr\n"         \
				       "subs %0, %0, #1\nb.ne 1b"                                  \
				 : "+r"(passes)                                                    \
				 :                                                                 \
				 : "cc", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16",    \
				   "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25",  \
				   "v26", "v27", "v28", "v29", "v30", "v31");                      \
	}

DEFINE_PEAK(fma_scalar, "", "", "fmadd d\\n, d31, d31, d\\n")
DEFINE_PEAK(fma_neon, "", "", "fmla v\\n\\().2d, v31.2d, v31.2d")
DEFINE_PEAK(fma_sve, ".arch_extension sve\nptrue p0.d", "", "fmla z\\n\\().d, p0/m, z31.d, z31.d")

// No instruction of these waits for another. Register 31 is the divisor and the dividend.
#define SVE ".arch_extension sve\nptrue p0.b"
DEFINE_PEAK(add_scalar, "", "", "fadd d\\n, d31, d31")
DEFINE_PEAK(add_neon, "", "", "fadd v\\n\\().2d, v31.2d, v31.2d")
DEFINE_PEAK(add_sve, SVE, "", "fadd z\\n\\().d, z31.d, z31.d")
DEFINE_PEAK(single_scalar, "", "fmov s31, #1.0", "fdiv s\\n, s31, s31")
DEFINE_PEAK(single_neon, "", "fmov v31.4s, #1.0", "fdiv v\\n\\().4s, v31.4s, v31.4s")
DEFINE_PEAK(single_sve, SVE, "fmov z31.s, #1.0",
	    "movprfx z\\n, z31\nfdiv z\\n\\().s, p0/m, z\\n\\().s, z31.s")
DEFINE_PEAK(double_scalar, "", "fmov d31, #1.0", "fdiv d\\n, d31, d31")
DEFINE_PEAK(double_neon, "", "fmov v31.2d, #1.0", "fdiv v\\n\\().2d, v31.2d, v31.2d")
DEFINE_PEAK(double_sve, SVE, "fmov z31.d, #1.0",
	    "movprfx z\\n, z31\nfdiv z\\n\\().d, p0/m, z\\n\\().d, z31.d")

/** The bytes of an SVE register, or 0. */
static int sve_bytes(void)
{
	int length = prctl(PR_SVE_GET_VL);
	return length < 0 ? 0 : length & PR_SVE_VL_LEN_MASK;
}

struct peak_kernel peak_kernel_of(enum count_peak peak, enum count_vector_width vector_width)
{
	static void (*const kernels[COUNT_PEAKS][3])(long) = {
		[COUNT_PEAK_MULTIPLY] = {fma_scalar, fma_neon, fma_sve},
		[COUNT_PEAK_ANY] = {add_scalar, add_neon, add_sve},
		[COUNT_PEAK_DIVIDE_SINGLE] = {single_scalar, single_neon, single_sve},
		[COUNT_PEAK_DIVIDE_DOUBLE] = {double_scalar, double_neon, double_sve},
	};
	if (vector_width == COUNT_SVE && sve_bytes())
		return (struct peak_kernel){kernels[peak][2], CHAIN_COUNT,
					    2 * sve_bytes() / (int)sizeof(double)};
	return vector_width == COUNT_SCALAR ? (struct peak_kernel){kernels[peak][0], CHAIN_COUNT, 2}
	       : vector_width == COUNT_NEON ? (struct peak_kernel){kernels[peak][1], CHAIN_COUNT, 4}
					    : (struct peak_kernel){0};
}

static DEFINE_TRIAD(triad_neon, 16)

	static void triad_sve(double *a, const double *b, const double *c, size_t count)
{
	size_t i = 0;
	__asm__ volatile(".arch_extension sve\n"
			 "fmov z2.d, #3.0\n"
			 "whilelo p0.d, %0, %4\n"
			 "1: ld1d {z0.d}, p0/z, [%2, %0, lsl #3]\n"
			 "ld1d {z1.d}, p0/z, [%3, %0, lsl #3]\n"
			 "fmla z0.d, p0/m, z1.d, z2.d\n"
			 "st1d {z0.d}, p0, [%1, %0, lsl #3]\n"
			 "incd %0\n"
			 "whilelo p0.d, %0, %4\n"
			 "b.mi 1b"
			 : "+&r"(i)
			 : "r"(a), "r"(b), "r"(c), "r"(count)
			 : "cc", "memory", "v0", "v1", "v2");
}

void triad(double *a, const double *b, const double *c, size_t count)
{
	static __thread int bytes = -1;
	if (bytes < 0)
		bytes = sve_bytes();
	(bytes > 16 ? triad_sve : triad_neon)(a, b, c, count);
}
