// The processors that crossprof knows, and how each counts floating-point operations.
//
// Models and codes are those of the kernel's lists in tools/perf/pmu-events. They are raw codes,
// since libpfm 4.13 lacks recent processors. In every recipe a fused multiply-add counts as two.
//
// No recipe has run on hardware. The codes were checked against libpfm4 for Broadwell, Skylake, the
// processors with AVX-512 up to Sapphire Rapids, and Zen up to 4; and against the kernel's lists
// for Lunar Lake, Zen 4 and 5, and Arm.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define RECIPE_MAX_TERMS 5

struct recipe {
	bool pairs_counters; // See kernel_samples_paired_counters().
	struct recipe_term {
		uint32_t code;   // 0 after the last
		uint32_t weight; // 0 for the length of an SVE vector over 128 bits
		uint32_t period;
	} terms[RECIPE_MAX_TERMS];
};

// Intel's FP_ARITH_INST_RETIRED counts instructions, so each is weighted by its elements.
#define INTEL_UP_TO_4                                                                              \
	{0x03c7, 1, 2000003}, {0x04c7, 2, 2000003},                                                \
	{                                                                                          \
		0x18c7, 4, 2000003                                                                 \
	}
static const struct recipe recipe_avx2 = {false, {INTEL_UP_TO_4, {0x20c7, 8, 2000003}}};
static const struct recipe recipe_avx512 = {
	false, {INTEL_UP_TO_4, {0x60c7, 8, 2000003}, {0x80c7, 16, 2000003}}};
// AMD's FP_RET_SSE_AVX_OPS takes a pair of counters, which older kernels do not give it.
static const struct recipe recipe_zen = {true, {{0x0f03, 1, 10000019}}};
static const struct recipe recipe_zen4 = {true, {{0x1f03, 1, 10000019}}};
// Arm's events are FP_FIXED_OPS_SPEC and FP_SCALE_OPS_SPEC.
static const struct recipe recipe_sve = {false, {{0x80c1, 1, 5000011}, {0x80c0, 0, 5000011}}};

// A signature is a number for one model of processor.
#define CPU_INTEL(family, model) (1u << 24 | (family) << 12 | (model))
#define CPU_AMD(family, model) (2u << 24 | (family) << 12 | (model))
#define CPU_ARM(implementer, part) (3u << 24 | (implementer) << 12 | (part))

struct cpu_model {
	uint32_t first; // signatures
	uint32_t last;
	const char *name;
	const char *pmu;             // libpfm's name for it, or NULL
	const struct recipe *recipe; // or NULL
};

#define INTEL(first, last) CPU_INTEL(6, first), CPU_INTEL(6, last)
#define AMD(family, first, last) CPU_AMD(family, first), CPU_AMD(family, last)
#define ARM(implementer, part) CPU_ARM(implementer, part), CPU_ARM(implementer, part)

/** A processor is the first of these models whose range holds its signature. */
static const struct cpu_model cpu_models[] = {
	// first and last signature, name, libpfm's name, recipe
	{INTEL(0x3c, 0x3c), "Haswell", "hsw", NULL},
	{INTEL(0x3f, 0x3f), "Haswell", "hsw_ep", NULL},
	{INTEL(0x3d, 0x3d), "Broadwell", "bdw", &recipe_avx2},
	{INTEL(0x47, 0x47), "Broadwell", "bdw", &recipe_avx2},
	{INTEL(0x4f, 0x4f), "Broadwell", "bdw_ep", &recipe_avx2},
	{INTEL(0x56, 0x56), "Broadwell", "bdw_ep", &recipe_avx2},
	{INTEL(0x4e, 0x4e), "Skylake", "skl", &recipe_avx2},
	{INTEL(0x5e, 0x5e), "Skylake", "skl", &recipe_avx2},
	{INTEL(0x8e, 0x8e), "Kaby Lake", "skl", &recipe_avx2},
	{INTEL(0x9e, 0x9e), "Kaby Lake", "skl", &recipe_avx2},
	{INTEL(0xa5, 0xa6), "Comet Lake", "skl", &recipe_avx2},
	{INTEL(0x55, 0x55), "Skylake or Cascade Lake server", "skx", &recipe_avx512},
	{INTEL(0x6a, 0x6a), "Ice Lake", "icx", &recipe_avx512},
	{INTEL(0x6c, 0x6c), "Ice Lake", "icx", &recipe_avx512},
	{INTEL(0x7d, 0x7e), "Ice Lake", "icl", &recipe_avx512},
	{INTEL(0x8c, 0x8d), "Tiger Lake", "icl", &recipe_avx512},
	{INTEL(0xa7, 0xa7), "Rocket Lake", "icl", &recipe_avx512},
	{INTEL(0x8f, 0x8f), "Sapphire Rapids", "spr", &recipe_avx512},
	{INTEL(0xcf, 0xcf), "Emerald Rapids", "spr", &recipe_avx512},
	{INTEL(0xad, 0xae), "Granite Rapids", "gnr", &recipe_avx512},
	{INTEL(0x97, 0x97), "Alder Lake", "adl_glc", &recipe_avx2},
	{INTEL(0x9a, 0x9a), "Alder Lake", "adl_glc", &recipe_avx2},
	{INTEL(0xb7, 0xb7), "Raptor Lake", "adl_glc", &recipe_avx2},
	{INTEL(0xba, 0xba), "Raptor Lake", "adl_glc", &recipe_avx2},
	{INTEL(0xbf, 0xbf), "Raptor Lake", "adl_glc", &recipe_avx2},
	{INTEL(0xaa, 0xaa), "Meteor Lake", NULL, &recipe_avx2},
	{INTEL(0xac, 0xac), "Meteor Lake", NULL, &recipe_avx2},
	{INTEL(0xb5, 0xb5), "Arrow Lake", NULL, &recipe_avx2},
	{INTEL(0xc5, 0xc6), "Arrow Lake", NULL, &recipe_avx2},
	{INTEL(0xbd, 0xbd), "Lunar Lake", NULL, &recipe_avx2},
	{INTEL(0xcc, 0xcc), "Panther Lake", NULL, &recipe_avx2},
	{AMD(0x17, 0x00, 0x2f), "Zen", "amd64_fam17h_zen1", NULL},
	{AMD(0x17, 0x30, 0xff), "Zen 2", "amd64_fam17h_zen2", &recipe_zen},
	{AMD(0x19, 0x00, 0x0f), "Zen 3", "amd64_fam19h_zen3", &recipe_zen},
	{AMD(0x19, 0x20, 0x5f), "Zen 3", "amd64_fam19h_zen3", &recipe_zen},
	{AMD(0x19, 0x00, 0xff), "Zen 4", "amd64_fam19h_zen4", &recipe_zen4},
	{AMD(0x1a, 0x00, 0x2f), "Zen 5", "amd64_fam1ah_zen5", &recipe_zen},
	{AMD(0x1a, 0x40, 0x4f), "Zen 5", "amd64_fam1ah_zen5", &recipe_zen},
	{AMD(0x1a, 0x60, 0x7f), "Zen 5", "amd64_fam1ah_zen5", &recipe_zen},
	{ARM(0x41, 0xd0c), "Neoverse N1", "arm_n1", NULL},
	{ARM(0x41, 0xd40), "Neoverse V1", "arm_v1", &recipe_sve},
	{ARM(0x41, 0xd49), "Neoverse N2", "arm_n2", &recipe_sve},
	{ARM(0x41, 0xd4f), "Neoverse V2", "arm_v2", &recipe_sve},
	{ARM(0x46, 0x001), "A64FX", "arm_a64fx", &recipe_sve},
};

#undef INTEL
#undef AMD
#undef ARM

#define CPU_MODELS (sizeof cpu_models / sizeof *cpu_models)

// The key of an event's code is a signature, 1 + the index of a model, or this.
#define EVENT_KEY_ANY 0

/** Returns NULL for a processor that is not listed. */
static inline const struct cpu_model *cpu_model_of(uint32_t signature)
{
	for (size_t i = 0; i < CPU_MODELS; i++)
		if (signature >= cpu_models[i].first && signature <= cpu_models[i].last)
			return &cpu_models[i];
	return NULL;
}

static inline uint32_t cpu_signature_of_midr(uint64_t midr)
{
	return CPU_ARM((uint32_t)(midr >> 24 & 0xff), (uint32_t)(midr >> 4 & 0xfff));
}

/** Returns the signature of the processor that runs the caller. */
static inline uint32_t cpu_signature(void)
{
#ifdef __x86_64__
	unsigned version, vendor, unused[3];
	__cpuid(0, unused[0], vendor, unused[1], unused[2]);
	__cpuid(1, version, unused[0], unused[1], unused[2]);
	unsigned family = (version >> 8 & 0xf) + (version >> 20 & 0xff);
	unsigned model = (version >> 4 & 0xf) | (version >> 12 & 0xf0);
	return vendor == signature_INTEL_ebx ? CPU_INTEL(family, model)
	       : vendor == signature_AMD_ebx ? CPU_AMD(family, model)
					     : 4u << 24 | family << 12 | model;
#else
	uint64_t midr;
	__asm__ volatile("mrs %0, midr_el1" : "=r"(midr)); // The kernel emulates this read.
	return cpu_signature_of_midr(midr);
#endif
}
