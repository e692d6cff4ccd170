#include "messages/callers.h"

#include "messages/library.h"
#include "sigsafe/handlers.h"
#include "sigsafe/modules.h"
#include "sigsafe/rule_cache.h"
#include "sigsafe/sampler.h"

// A binding has up to three frames, and each tool may add a few.
#define MOST_STEPS 12
#define MOST_FRAME_BYTES ((uintptr_t)1 << 20)

// Another thread may be deriving a rule, which takes less than a millisecond.
#define RULE_ATTEMPTS 100

/** What is known of a return address. */
struct known_frame {
	unsigned generation; // of the modules, plus one; another library may come to lie here
	enum code_role role;
	struct site *site;
	struct rule rule; // for CODE_BETWEEN
};

struct question {
	const struct call *call;
	uintptr_t address;
	struct known_frame *answer;
	struct module *module;
	uint64_t location;
};

static void classify_code(void *argument)
{
	struct question *question = argument;
	struct known_frame *known = question->answer;
	struct module_cache cache = {0};
	modules_resolve(&cache, question->address, PATIENT, &question->module);
	question->location = module_locate(question->module, question->address);
	known->role = library_role_of(question->module, question->address, question->call);
	known->rule.kind = RULE_MISSING;
	for (int attempt = 0; known->role == CODE_BETWEEN && attempt < RULE_ATTEMPTS; attempt++) {
		if (rule_cache_get(question->module, question->address, true, 0, &known->rule))
			break;
		sys_pause();
	}
}

static struct site *site_at(struct store *store, const struct call *call,
			    const struct module *module, uint64_t location)
{
	struct site *site = store_entry(
		store, location, entry_tag(ENTRY_SITE, (uint64_t)(call - calls)), sizeof *site);
	if (site && !site->call) {
		*site = (struct site){.call = call,
				      .module = module,
				      .address = raw_location_address(location),
				      .number = store->sites ? store->sites->number + 1 : 0,
				      .flags = call->flags & FETCHES ? MESSAGE_SITE_FETCHES : 0};
		STORE_LIST(store->sites, site);
	}
	return site;
}

static __attribute__((noinline, cold)) void learn_frame(struct store *store,
							const struct call *call, uintptr_t address,
							struct known_frame *known)
{
	// As in a sampled path, a caller is given by the last byte of its call.
	struct question question = {.call = call, .address = address - 1, .answer = known};
	known->generation = modules_generation + 1;
	int saved_errno = errno;
	sys_sigset mask = sys_block_signals();
	call_on_own_stack(classify_code, &question);
	sys_restore_signals(mask);
	errno = saved_errno;
	known->site = known->role == CODE_PROGRAM
			      ? site_at(store, call, question.module, question.location)
			      : NULL;
}

/** Work out @target of @rule. @callers_stack is the value of RULE_SP, once that is known. */
static inline uintptr_t evaluate(const struct call_frame *frame, const struct rule *rule,
				 enum rule_target target, uintptr_t callers_stack, uintptr_t top)
{
	unsigned base = rule->bases[target];
	uintptr_t value = base == RULE_BASE_CALLER_SP ? callers_stack
			  : base == arch.sp           ? frame->stack_pointer
			  : base == arch.followed[0]  ? frame->frame_pointer
						      : 0;
	if (!value)
		return 0;
	value += (uintptr_t)(intptr_t)rule->offsets[target];
	if (!(rule->loads >> target & 1))
		return value;
	bool is_on_stack = value > (uintptr_t)frame && value < top && !(value % sizeof value);
	return is_on_stack ? *(const uintptr_t *)value : 0;
}

/** Move @frame to its caller's. Only the stack above this function is read. */
static inline bool step(struct call_frame *frame, const struct rule *rule)
{
	if (rule->kind != RULE_STEP || rule->scalable)
		return false;
	// The end of a coroutine's stack is not known, but a binding's frames are small.
	uintptr_t top = (uintptr_t)frame + MOST_FRAME_BYTES;
	uintptr_t thread_top = current_sampler ? current_sampler->stack.high : 0;
	top = thread_top > (uintptr_t)frame && thread_top < top ? thread_top : top;
	uintptr_t stack_pointer = evaluate(frame, rule, RULE_SP, 0, top);
	if (!stack_pointer)
		return false;
	stack_pointer += (uintptr_t)(intptr_t)rule->sp_addend;
	*frame = (struct call_frame){
		.return_address = evaluate(frame, rule, RULE_PC, stack_pointer, top),
		.stack_pointer = stack_pointer,
		.frame_pointer = evaluate(frame, rule, RULE_FOLLOWED, stack_pointer, top)};
	return frame->return_address;
}

struct site *caller_find(struct store *store, const struct call *call, struct call_frame frame)
{
	uint64_t tag = entry_tag(ENTRY_FRAME, (uintptr_t)call);
	for (int steps = 0; steps < MOST_STEPS; steps++) {
		uintptr_t address = arch_strip_return_address(frame.return_address);
		struct known_frame *known = store_entry(store, address, tag, sizeof *known);
		if (!known)
			return NULL;
		if (known->generation != modules_generation + 1)
			learn_frame(store, call, address, known);
		if (known->role != CODE_BETWEEN)
			return known->site;
		if (!step(&frame, &known->rule))
			break;
	}
	return site_at(store, call, NULL, raw_location(RAW_MODULE_UNKNOWN, 0));
}
