#include "sigsafe/cfi_patch.h"
#include "unit.h"

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

// The frame's address is sp + VG * 8, before and after patching for 4 granules.
#define SVE_FRAME 0x0f, 8, 0x8f, 0, 0x92, 0x2e, 0, 0x38, 0x1e, 0x22
#define FIXED_FRAME 0x0f, 8, 0x8f, 0, 0x0a, 4, 0, 0x38, 0x1e, 0x22

static void expect(const uint8_t *program, size_t size, const uint8_t *wanted, size_t wanted_size,
		   bool wanted_scalable)
{
	uint8_t patched[128];
	bool scalable = false;
	assert_true(cfi_patch(program, &size, 4, patched, &scalable));
	assert_int_equal(size, wanted_size);
	assert_memory_equal(patched, wanted, size);
	assert_int_equal(scalable, wanted_scalable);
}

TEST(signing_notes_go_but_operands_like_them_stay)
{
	expect(BYTES(0x41, 0x2d, 0x02, 0x2d, 0x9e, 0x2d, 0x0e, 0x80, 0x2d, 0x2c),
	       BYTES(0x41, 0x02, 0x2d, 0x9e, 0x2d, 0x0e, 0x80, 0x2d), false);
}

TEST(vector_length_becomes_a_constant)
{
	expect(BYTES(SVE_FRAME), BYTES(FIXED_FRAME), true);
}

TEST(offset_after_an_expression_gets_its_register_at_each_way_out)
{
	expect(BYTES(SVE_FRAME, 0x0a, 0x0e, 16, 0x0e, 0, 0x0b, 0x0e, 16),
	       BYTES(FIXED_FRAME, 0x0a, 0x0c, 31, 16, 0x0e, 0, 0x0b, 0x0c, 31, 16), true);
}

TEST(unknown_and_cut_off_instructions_are_refused)
{
	const uint8_t programs[][3] = {{0, 0x3f}, {0x04, 1, 2}, {0x0f, 2, 0x8f}, {0, 0, 0x0e}};
	for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
		size_t size = sizeof *programs;
		uint8_t patched[CFI_PATCH_GROWTH * sizeof *programs];
		bool scalable = false;
		assert_false(cfi_patch(programs[i], &size, 4, patched, &scalable));
	}
}

RUN_TESTS(CASE(signing_notes_go_but_operands_like_them_stay),
	  CASE(vector_length_becomes_a_constant),
	  CASE(offset_after_an_expression_gets_its_register_at_each_way_out),
	  CASE(unknown_and_cut_off_instructions_are_refused))
