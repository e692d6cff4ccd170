#include "sigsafe/unwind.h"

#include "sigsafe/rule_cache.h"
#include "sigsafe/sys.h"

struct frame {
	uintptr_t registers[RULE_BASE_UNKNOWN + 1];
	uint64_t known; // a bit for each
	uintptr_t low;  // what may be read
	uintptr_t high;
};

static void frame_set(struct frame *frame, unsigned number, uintptr_t value, bool known)
{
	frame->registers[number] = value;
	frame->known |= (uint64_t)known << number;
}

static inline bool evaluate(const struct frame *frame, const struct rule *rule,
			    enum rule_target target, uintptr_t *value)
{
	unsigned base = rule->bases[target] & RULE_BASE_UNKNOWN;
	if (!(frame->known >> base & 1))
		return false;
	*value = frame->registers[base] + (uintptr_t)(intptr_t)rule->offsets[target];
	if (!(rule->loads >> target & 1))
		return true;
	if (*value < frame->low || *value > frame->high - sizeof *value || *value % sizeof *value)
		return false;
	*value = *(const uintptr_t *)*value;
	return true;
}

static bool step(struct frame *frame, const struct rule *rule)
{
	uintptr_t sp, pc;
	if (!evaluate(frame, rule, RULE_SP, &sp))
		return false;
	sp += (uintptr_t)(intptr_t)rule->sp_addend;
	frame_set(frame, RULE_BASE_CALLER_SP, sp, true);
	if (sp < frame->registers[arch.sp] || !evaluate(frame, rule, RULE_PC, &pc))
		return false;
	pc = arch_strip_return_address(pc);
	if (sp == frame->registers[arch.sp] && pc == frame->registers[arch.pc])
		return false;

	uintptr_t values[ARCH_FOLLOWED] = {0};
	bool known[ARCH_FOLLOWED];
	for (int i = 0; i < ARCH_FOLLOWED; i++)
		known[i] = evaluate(frame, rule, RULE_FOLLOWED + i, &values[i]);
	frame->known = 0;
	for (int i = 0; i < ARCH_FOLLOWED; i++)
		frame_set(frame, arch.followed[i], values[i], known[i]);
	frame_set(frame, arch.sp, sp, true);
	frame->registers[arch.pc] = pc;
	return true;
}

/** For frames that libunwind 1.6 cannot read: those with signed returns or SVE state. */
static struct rule frame_record_rule(void)
{
	uint8_t fp = arch.followed[0];
	return (struct rule){
		.kind = RULE_STEP,
		.bases = {fp, fp, fp, RULE_BASE_UNKNOWN},
		.offsets = {16, 8, 0, 0},
		.loads = 1u << RULE_PC | 1u << RULE_FOLLOWED,
	};
}

/** The stack from @sp up; nothing if the thread is on another stack, such as a coroutine's. */
static void bound(struct frame *frame, struct stack_bounds *stack)
{
	uintptr_t sp = frame->registers[arch.sp];
	uintptr_t low = sp - arch.red_zone;
	if (stack->grows && low < stack->low && sys_is_mapped(low, stack->low))
		stack->low = low & ~(sys_page_size - 1);
	// Growth of the mapping may lag behind a frame that was only just made.
	bool inside = sp < stack->high && (sp >= stack->low || stack->grows);
	frame->low = !inside ? stack->high : low > stack->low ? low : stack->low;
	frame->high = stack->high;
}

size_t unwind(const ucontext_t *context, struct stack_bounds *stack, struct module_cache *modules,
	      uint64_t path[CALLTREE_MAX_DEPTH])
{
	struct frame frame;
	arch_read_registers(context, frame.registers);
	frame.known = (1ull << arch.pc) - 1;
	bound(&frame, stack);

	size_t depth = 0;
	enum raw_mark mark = RAW_MARK_INCOMPLETE;
	for (bool interrupted = true;;) {
		uintptr_t address = frame.registers[arch.pc] - !interrupted;
		struct module *module = NULL;
		modules_resolve(modules, address, IMPATIENT, &module);
		if (!module && depth > 0)
			break;
		uint64_t location = path[depth++] = module_locate(module, address);

		struct rule rule;
		if (!module || !rule_cache_get(module, address, location, &rule))
			break;
		if (rule.kind == RULE_OUTERMOST)
			return depth;
		if (rule.kind == RULE_MISSING && arch.frame_records)
			rule = frame_record_rule();
		if (rule.kind == RULE_MISSING || !step(&frame, &rule))
			break;
		if (depth == CALLTREE_MAX_DEPTH - 1) {
			mark = RAW_MARK_TOO_DEEP;
			break;
		}
		interrupted = rule.kind == RULE_SIGNAL_FRAME;
	}
	path[depth++] = raw_location(RAW_MODULE_MARK, mark);
	return depth;
}
