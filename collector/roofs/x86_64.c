#include "roofs/kernels.h"

#define CHAINS "0,1,2,3,4,5,6,7,8,9,10,11,12,13"
#define CHAIN_COUNT 14

// Each chain works on a register of its own, which is \n in @instruction. All values are zero.
#define DEFINE_PEAK(name, clear, instruction, end)                                                 \
	static void name(long passes)                                                              \
	{                                                                                          \
		__asm__ volatile(".irp n," CHAINS ",15\n" clear "\n.endr\n"                        \
				 ".p2align 5\n1:\n.irp n," CHAINS "\n" instruction "\n.endr\n"     \
				 "dec %0\njnz 1b\n" end                                            \
				 : "+r"(passes)                                                    \
				 :                                                                 \
				 : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",   \
				   "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",     \
				   "xmm14", "xmm15");                                              \
	}

#define DEFINE_FMA(name, suffix, kind)                                                             \
	DEFINE_PEAK(name, "vxorpd %%xmm\\n,%%xmm\\n,%%xmm\\n",                                     \
		    "vfmadd231" suffix " %%" kind "15,%%" kind "15,%%" kind "\\n", "vzeroupper")

// No instruction of these waits for another. Additions and multiplications take turns.
#define DEFINE_MIXED(name, suffix, kind)                                                           \
	DEFINE_PEAK(name, "vxorpd %%xmm\\n,%%xmm\\n,%%xmm\\n",                                     \
		    ".if \\n & 1\nvadd" suffix " %%" kind "15,%%" kind "15,%%" kind                \
		    "\\n\n.else\nvmul" suffix " %%" kind "15,%%" kind "15,%%" kind "\\n\n.endif",  \
		    "vzeroupper")

#define DEFINE_PLAIN(name, suffix)                                                                 \
	DEFINE_PEAK(name, "xorpd %%xmm\\n,%%xmm\\n",                                               \
		    ".if \\n & 1\nadd" suffix " %%xmm15,%%xmm\\n\n.else\nmul" suffix               \
		    " %%xmm15,%%xmm\\n\n.endif",                                                   \
		    "")

// These divide 1 by 1, which no divider takes longer for than for other numbers.
#define DEFINE_DIVIDE(name, type, bytes, extension, instruction)                                   \
	__attribute__((target(extension))) static void name(long passes)                           \
	{                                                                                          \
		typedef type vector __attribute__((vector_size(bytes)));                           \
		vector one = (vector){0} + 1;                                                      \
		for (long i = 0; i < passes; i++) {                                                \
			vector quotient = one;                                                     \
			__asm__ volatile(instruction : "+x"(quotient) : "x"(one));                 \
		}                                                                                  \
	}

DEFINE_FMA(fma_scalar, "sd", "xmm")
DEFINE_FMA(fma_128, "pd", "xmm")
DEFINE_FMA(fma_256, "pd", "ymm")
DEFINE_FMA(fma_512, "pd", "zmm")
DEFINE_MIXED(mixed_scalar, "sd", "xmm")
DEFINE_MIXED(mixed_128, "pd", "xmm")
DEFINE_MIXED(mixed_256, "pd", "ymm")
DEFINE_MIXED(mixed_512, "pd", "zmm")
DEFINE_PLAIN(plain_scalar, "sd")
DEFINE_PLAIN(plain_128, "pd")
DEFINE_DIVIDE(single_scalar, float, 16, "sse2", "divss %1,%0")
DEFINE_DIVIDE(single_128, float, 16, "sse2", "divps %1,%0")
DEFINE_DIVIDE(single_256, float, 32, "avx", "vdivps %1,%1,%0")
DEFINE_DIVIDE(single_512, float, 64, "avx512f", "vdivps %1,%1,%0")
DEFINE_DIVIDE(double_scalar, double, 16, "sse2", "divsd %1,%0")
DEFINE_DIVIDE(double_128, double, 16, "sse2", "divpd %1,%0")
DEFINE_DIVIDE(double_256, double, 32, "avx", "vdivpd %1,%1,%0")
DEFINE_DIVIDE(double_512, double, 64, "avx512f", "vdivpd %1,%1,%0")

struct peak_kernel peak_kernel_of(enum count_peak peak, enum count_vector_width vector_width)
{
	static void (*const kernels[COUNT_PEAKS][COUNT_VECTOR_WIDTHS])(long) = {
		[COUNT_PEAK_MULTIPLY] = {fma_scalar, fma_128, fma_256, fma_512},
		[COUNT_PEAK_ANY] = {mixed_scalar, mixed_128, mixed_256, mixed_512},
		[COUNT_PEAK_DIVIDE_SINGLE] = {single_scalar, single_128, single_256, single_512},
		[COUNT_PEAK_DIVIDE_DOUBLE] = {double_scalar, double_128, double_256, double_512},
	};
	static void (*const plain[COUNT_VECTOR_WIDTHS])(long) = {plain_scalar, plain_128,
								 mixed_256};
	if ((vector_width == COUNT_256 && !__builtin_cpu_supports("avx")) ||
	    (vector_width == COUNT_512 && !__builtin_cpu_supports("avx512f")))
		return (struct peak_kernel){0};
	if (peak >= COUNT_PEAK_DIVIDE_SINGLE)
		return (struct peak_kernel){kernels[peak][vector_width], 1, 0};
	bool has_fma = __builtin_cpu_supports("fma");
	return (struct peak_kernel){(has_fma ? kernels[peak] : plain)[vector_width], CHAIN_COUNT,
				    (has_fma ? 2 : 1) << vector_width};
}

static DEFINE_TRIAD(triad_128, 16) __attribute__((target("avx"))) static DEFINE_TRIAD(triad_256, 32)
	__attribute__((target("avx512f"))) static DEFINE_TRIAD(triad_512, 64)

		void triad(double *a, const double *b, const double *c, size_t count)
{
	(__builtin_cpu_supports("avx512f") ? triad_512
	 : __builtin_cpu_supports("avx")   ? triad_256
					   : triad_128)(a, b, c, count);
}
