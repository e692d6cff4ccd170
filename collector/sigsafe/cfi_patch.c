#include "sigsafe/cfi_patch.h"

#include <string.h>

// From DWARF 5, sections 7.7.1 and 7.24, and Arm's "DWARF for the Arm 64-bit Architecture".
#define CFA_REMEMBER_STATE 0x0a
#define CFA_RESTORE_STATE 0x0b
#define CFA_DEF_CFA 0x0c
#define CFA_DEF_CFA_REGISTER 0x0d
#define CFA_DEF_CFA_OFFSET 0x0e
#define CFA_DEF_CFA_EXPRESSION 0x0f
#define CFA_EXPRESSION 0x10
#define CFA_DEF_CFA_SF 0x12
#define CFA_NEGATE_RA_STATE_WITH_PC 0x2c
#define CFA_NEGATE_RA_STATE 0x2d
#define CFA_OFFSET 0x80
#define OP_CONST1U 0x08
#define OP_CONST2U 0x0a
#define OP_MUL 0x1e
#define OP_PLUS 0x22
#define OP_PLUS_UCONST 0x23
#define OP_LIT0 0x30
#define OP_LIT31 0x4f
#define OP_BREG0 0x70
#define OP_BREGX 0x92
#define REGISTER_SP 31
#define REGISTER_VG 46

// Compilers remember one state at a time.
#define MAX_STATES 8

/** What the instructions so far have said of the frame's address. */
struct frame_address {
	bool by_expression; // The frame's address is an expression in sp.
	uint32_t
		above_sp; // in bytes; 0 unless it is such an expression, and one that is understood
};

/**
 * Returns a letter for each operand of @opcode, which is a byte, a LEB128 number or an expression.
 * Returns NULL for an unknown opcode.
 */
static const char *operands_of(uint8_t opcode)
{
	static const char *const operands[0x40] = {
		[0x00] = "",   [0x02] = "b",  [0x03] = "bb", [0x04] = "bbbb", [0x05] = "nn",
		[0x06] = "n",  [0x07] = "n",  [0x08] = "n",  [0x09] = "nn",   [0x0a] = "",
		[0x0b] = "",   [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",    [0x0f] = "e",
		[0x10] = "ne", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",    [0x14] = "nn",
		[0x15] = "nn", [0x16] = "ne", [0x2c] = "",   [0x2d] = "",     [0x2e] = "n",
		[0x2f] = "nn",
	};
	// The three commonest instructions hold their first operand in the opcode, and one has a
	// second.
	return opcode < 0x40 ? operands[opcode] : opcode >> 6 == 2 ? "n" : "";
}

static size_t take_number(const uint8_t **at, const uint8_t *end)
{
	size_t number = 0;
	for (unsigned shift = 0; *at < end; shift += 7) {
		uint8_t byte = *(*at)++;
		number |= shift < 64 ? (size_t)(byte & 0x7f) << shift : 0;
		if (byte < 0x80)
			break;
	}
	return number;
}

/** Where the instruction at @at ends; NULL if it is unknown or cut off. */
static const uint8_t *skip(const uint8_t *at, const uint8_t *end, size_t *expression_size)
{
	const char *operand = operands_of(*at++);
	for (; operand && *operand && at < end; operand++) {
		size_t length = *operand == 'b' ? 1 : take_number(&at, end);
		if (*operand == 'n')
			continue;
		if (length > (size_t)(end - at))
			return NULL;
		if (*operand == 'e')
			*expression_size = length;
		at += length;
	}
	return operand && !*operand ? at : NULL;
}

static bool patch_expression(uint8_t *expression, size_t size, uint8_t granules)
{
	const uint8_t read_vg[] = {OP_BREGX, REGISTER_VG, 0};
	const uint8_t constant[sizeof read_vg] = {OP_CONST2U, granules, 0};
	bool found = false;
	for (size_t i = 0; i + sizeof read_vg <= size; i++) {
		if (memcmp(expression + i, read_vg, sizeof read_vg) != 0)
			continue;
		if (granules)
			memcpy(expression + i, constant, sizeof constant);
		found = true;
	}
	return found;
}

/** Evaluate a patched expression of the form that GCC writes for a place above sp. */
static bool distance_from_sp(const uint8_t *at, const uint8_t *end, uint32_t *distance)
{
	if (end - at < 2 || *at++ != OP_BREG0 + REGISTER_SP)
		return false;
	uint32_t stack[4] = {(uint32_t)take_number(&at, end)};
	if (at[-1] & 0x40) // The number just read was negative.
		return false;
	size_t top = 0;
	while (at < end && top + 1 < sizeof stack / sizeof *stack) {
		uint8_t op = *at++;
		if (op >= OP_LIT0 && op <= OP_LIT31) {
			stack[++top] = op - OP_LIT0;
		} else if (op == OP_CONST1U && end - at >= 1) {
			stack[++top] = *at++;
		} else if (op == OP_CONST2U && end - at >= 2) {
			stack[++top] = at[0] | (uint32_t)at[1] << 8;
			at += 2;
		} else if (op == OP_PLUS_UCONST) {
			stack[top] += (uint32_t)take_number(&at, end);
		} else if (op == OP_PLUS && top >= 1) {
			top--;
			stack[top] += stack[top + 1];
		} else if (op == OP_MUL && top >= 2) { // the lowest entry includes sp
			top--;
			stack[top] *= stack[top + 1];
		} else {
			return false;
		}
	}
	*distance = stack[0];
	return top == 0;
}

/**
 * If the instruction from @start to @end places a general register above sp, replace it by one that
 * counts from the frame's address. Returns where the instruction now ends.
 */
static uint8_t *anchor_saved_register(uint8_t *start, uint8_t *end, size_t expression_size,
				      const struct frame_address *frame, uint32_t offset_unit)
{
	uint32_t above_sp;
	if (start[1] >= REGISTER_SP || !offset_unit ||
	    !distance_from_sp(end - expression_size, end, &above_sp) ||
	    above_sp >= frame->above_sp || (frame->above_sp - above_sp) % offset_unit)
		return end;
	uint8_t *out = start;
	*out++ = CFA_OFFSET | start[1];
	uint32_t units = (frame->above_sp - above_sp) / offset_unit;
	for (; units >= 0x80; units >>= 7)
		*out++ = (uint8_t)(units | 0x80);
	*out++ = (uint8_t)units;
	return out;
}

bool cfi_patch(const uint8_t *program, size_t *size, uint8_t granules, uint32_t offset_unit,
	       uint8_t *patched, bool *scalable)
{
	struct frame_address states[MAX_STATES] = {0}, *frame = states;
	uint8_t *out = patched;
	for (const uint8_t *at = program, *end = at + *size, *next; at < end; at = next) {
		size_t expression_size = 0;
		if (!(next = skip(at, end, &expression_size)))
			return false;
		if (*at == CFA_NEGATE_RA_STATE || *at == CFA_NEGATE_RA_STATE_WITH_PC)
			continue;

		uint8_t *start = out;
		const uint8_t *copied = at;
		if (*at == CFA_DEF_CFA_OFFSET && frame->by_expression) {
			*out++ = CFA_DEF_CFA;
			*out++ = REGISTER_SP;
			copied++;
		}
		memcpy(out, copied, (size_t)(next - copied));
		out += next - copied;
		uint8_t *expression = out - expression_size;
		*scalable |= patch_expression(expression, expression_size, granules);

		switch (*at) {
		case CFA_REMEMBER_STATE:
			if (++frame == states + MAX_STATES)
				return false;
			*frame = frame[-1];
			break;
		case CFA_RESTORE_STATE:
			frame -= frame > states;
			break;
		case CFA_DEF_CFA:
		case CFA_DEF_CFA_SF:
		case CFA_DEF_CFA_OFFSET:
		case CFA_DEF_CFA_REGISTER:
		case CFA_DEF_CFA_EXPRESSION:
			frame->by_expression =
				expression_size && *expression == OP_BREG0 + REGISTER_SP;
			if (!distance_from_sp(expression, out, &frame->above_sp))
				frame->above_sp = 0;
			break;
		case CFA_EXPRESSION:
			out = anchor_saved_register(start, out, expression_size, frame,
						    offset_unit);
			break;
		default:
			break;
		}
	}
	*size = (size_t)(out - patched);
	return true;
}
