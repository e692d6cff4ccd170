// What the rewriter assumes of single instructions. Where it is in doubt, it must assume the worst.

#include "count/arch/machine.h"
#include "unit.h"

#include <elf.h>

static struct op described(int machine, const char *text, const void *bytes, uint32_t size)
{
	static struct instruction listed;
	listed = instruction_parse(machine, text);
	listed.text = text;
	struct op op = {.listed = &listed, .bytes = bytes, .size = size};
	(machine == EM_AARCH64 ? &aarch64_machine : &x86_machine)->describe(&op);
	return op;
}

TEST(x86_flags_are_dead_only_where_that_is_known)
{
	static const struct {
		const char *text;
		uint8_t first_byte;
		enum flag_use use;
	} known[] = {
		{"add    rax,rbx", 0x48, FLAGS_OVERWRITTEN},
		{"test   eax,eax", 0x85, FLAGS_OVERWRITTEN},
		{"ucomisd xmm0,xmm1", 0x66, FLAGS_OVERWRITTEN},
		// A count is an INC too, so it changes no flag that these keep.
		{"inc    rax", 0x48, FLAGS_OVERWRITTEN},
		{"mov    rax,rbx", 0x48, FLAGS_NOT_READ},
		{"mulsd  xmm0,xmm1", 0xf2, FLAGS_NOT_READ},
		// A shift by nothing keeps the flags, and a product leaves some undefined.
		{"shl    rax,cl", 0x48, FLAGS_NOT_READ},
		{"imul   rax,rbx", 0x48, FLAGS_NOT_READ},
		{"adc    rax,rbx", 0x48, FLAGS_READ},
		{"adox   rax,rbx", 0xf3, FLAGS_READ},
		{"rcl    rax,1", 0x48, FLAGS_READ},
		{"cmovne rax,rbx", 0x48, FLAGS_READ},
		{"seto   al", 0x0f, FLAGS_READ},
		{"pushf", 0x9c, FLAGS_READ},
		{"fcmove st,st(1)", 0xda, FLAGS_READ},
		{"{nf} add rax,rbx", 0x62, FLAGS_READ},
		{"add    rax,rbx,rcx", 0x62, FLAGS_READ},
		{"ccmpe  {dfv=} rax,rbx", 0x62, FLAGS_READ},
		{"ctestl {dfv=of} rax,rbx", 0x62, FLAGS_READ},
		{"novel  rax,rbx", 0x48, FLAGS_READ},
	};
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		const uint8_t bytes[3] = {known[i].first_byte};
		if (described(EM_X86_64, known[i].text, bytes, sizeof bytes).flags != known[i].use)
			fail_msg("%s is misjudged", known[i].text);
	}
}

TEST(aarch64_code_that_may_depend_on_its_address_is_not_copied)
{
	static const struct {
		const char *text;
		uint32_t word;
		enum op_role role;
	} known[] = {
		{"adcs\tx0, x1, x2", 0xba020020, OP_PLAIN},
		{"cbz\tx0, 0x8", 0xb4000040, OP_PLAIN},
		{"ret", 0xd65f03c0, OP_PLAIN},
		{"bti\tc", 0xd503245f, OP_LANDING},
		{"svc\t#0x0", 0xd4000001, OP_IN_PLACE},
		{"ldr\tx0, 0x8", 0x58000040, OP_UNFIT},
		{"ldxr\tx0, [x1]", 0xc85f7c20, OP_UNFIT},
		{"cbgt\tx0, x1, 0x8", 0xf4010040, OP_UNFIT},
		{".inst\t0x00200000 ; undefined", 0x00200000, OP_UNFIT},
	};
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (described(EM_AARCH64, known[i].text, &known[i].word, 4).role != known[i].role)
			fail_msg("%s is misjudged", known[i].text);
	assert_true(aarch64_machine.counts_without_flags);
}

RUN_TESTS(CASE(x86_flags_are_dead_only_where_that_is_known),
	  CASE(aarch64_code_that_may_depend_on_its_address_is_not_copied))
