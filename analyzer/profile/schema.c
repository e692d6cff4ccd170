#include "profile/schema.h"

static const char *const module_kinds[] = {"library", "binary", "program",
					   "kernel",  "vdso",   "none"};
static const char *const function_kinds[] = {"symbol", "inlined", "stripped", "nameless"};
static const char *const languages[] = {NULL, "c", "c++", "fortran"};
static const char *const roles[] = {"main", "openmp", "mpi", "other", "idle"};

// Each list of fields is for the struct that RECORD names at that point.
// clang-format off
#define TYPE_OF(member)                                                                            \
	_Generic(((ROW *)0)->member, bool: FIELD_BOOL, uint32_t: FIELD_U32,                     \
		 uint64_t: FIELD_U64, const char *: FIELD_TEXT, struct cursor: FIELD_BLOB)
// clang-format on
#define FIELD_AS(name, member)                                                                     \
	.column = (name), .type = TYPE_OF(member), .offset = offsetof(ROW, member)
#define FIELD(member) FIELD_AS(#member, member)
#define CHOICE(name, member, words)                                                                \
	name, FIELD_CHOICE, offsetof(ROW, member), .choices = (words),                             \
						   .choice_count = COUNT_OF(words)
#define ROW_NUMBER "id", FIELD_ROW_NUMBER, .flags = FIELD_KEY
#define TABLE(name, list) name, sizeof(ROW), list, .field_count = COUNT_OF(list)

#define ROW struct profile_summary
static const struct field run_fields[] = {
	{FIELD(command)},
	{FIELD(date)},
	{FIELD(cpu)},
	{FIELD(engine)},
	{FIELD(kernel_time)},
	{FIELD(wall_ns)},
	{FIELD(hosts)},
	{FIELD(ranks)},
	{FIELD(threads)},
	{FIELD(width)},
	{FIELD(samples)},
	{FIELD(path_ns)},
	{FIELD(complete_path_ns)},
	{FIELD(complete)},
	{FIELD(rate_hz)},
	{FIELD(path_rate_hz)},
	{FIELD(status), .flags = FIELD_OPTIONAL},
	{FIELD_AS("crossprof_version", recorder)},
	{FIELD(selection)},
	{FIELD(workers)},
	{FIELD(date_ns), .flags = FIELD_ZERO_IS_NULL, .since = 2},
	{FIELD_AS("waited_ns", run_queue_ns), .flags = FIELD_OPTIONAL, .since = 2},
	{FIELD(vectors), .flags = FIELD_OPTIONAL, .since = 2},
	{FIELD(step_ns), .flags = FIELD_ZERO_IS_NULL, .since = 2},
	{FIELD(timeline_ns), .flags = FIELD_ZERO_IS_NULL, .since = 2},
	{FIELD(clock_error_ns), .flags = FIELD_OPTIONAL, .since = 2},
	{FIELD(clock_shift_ns), .since = 2},
	{FIELD(has_waits), .since = 2},
	{FIELD(peak_memory_bytes), .flags = FIELD_OPTIONAL, .since = 3},
	{FIELD(page_faults), .flags = FIELD_OPTIONAL, .since = 3},
	{FIELD(repeated_faults), .flags = FIELD_OPTIONAL, .since = 3},
	{FIELD(system_ns), .flags = FIELD_OPTIONAL, .since = 3},
	{FIELD_AS("mean_period_ns", flat_period.mean_ns), .flags = FIELD_ZERO_IS_NULL, .since = 3},
	{FIELD_AS("longest_period_ns", flat_period.longest_ns), .flags = FIELD_ZERO_IS_NULL,
	 .since = 3},
	{FIELD_AS("mean_path_period_ns", path_period.mean_ns), .flags = FIELD_ZERO_IS_NULL,
	 .since = 3},
	{FIELD_AS("longest_path_period_ns", path_period.longest_ns), .flags = FIELD_ZERO_IS_NULL,
	 .since = 3},
};
const struct row_schema run_schema = {TABLE("run", run_fields), .migrate = migrate_run};

#undef ROW
#define ROW struct text_row
static const struct field text_fields[] = {
	{FIELD(text)},
};
const struct row_schema setting_schema = {TABLE("setting", text_fields)};
const struct row_schema failure_schema = {TABLE("objdump_failure", text_fields)};

#undef ROW
#define ROW struct warning_row
static const struct field warning_fields[] = {
	{FIELD(text)},
	{FIELD(kind), .since = 2},
	{FIELD(subject), .flags = FIELD_OPTIONAL, .since = 2},
	{FIELD(cause), .since = 2},
	{FIELD(remedy), .flags = FIELD_OPTIONAL, .since = 2},
};
const struct row_schema warning_schema = {TABLE("warning", warning_fields),
					  .migrate = migrate_warning};

#undef ROW
#define ROW struct raw_file_row
static const struct field raw_file_fields[] = {
	{FIELD(name)},
	{FIELD(size)},
};
const struct row_schema raw_file_schema = {TABLE("raw_file", raw_file_fields)};

#undef ROW
#define ROW struct host_row
static const struct field host_fields[] = {
	{FIELD(id), .flags = FIELD_KEY},
	{FIELD(name)},
	{FIELD(cpu)},
	{FIELD(machine)},
	{FIELD(kernel)},
	{FIELD(siblings)},
};
const struct row_schema host_schema = {TABLE("host", host_fields)};

#undef ROW
#define ROW struct module_row
static const struct field module_fields[] = {
	{ROW_NUMBER},
	{CHOICE("kind", module.kind, module_kinds)},
	{FIELD(name)},
	{FIELD_AS("path", module.path)},
	{FIELD_AS("build_id", module.build_id)},
	{FIELD_AS("has_debug", module.has_debug)},
	{FIELD_AS("comment", module.comment), .flags = FIELD_OPTIONAL},
};
const struct row_schema module_schema = {TABLE("module", module_fields)};

#undef ROW
#define ROW struct profile_unit
static const struct field unit_fields[] = {
	{FIELD(module)},
	{FIELD(path)},
	{FIELD(producer), .flags = FIELD_OPTIONAL},
};
const struct row_schema unit_schema = {TABLE("unit", unit_fields)};

#undef ROW
#define ROW struct profile_lambda
static const struct field lambda_fields[] = {
	{FIELD(module)},
	{FIELD(file)},
	{FIELD(line)},
};
const struct row_schema lambda_schema = {TABLE("lambda", lambda_fields)};

#undef ROW
#define ROW struct profile_function
static const struct field function_fields[] = {
	{ROW_NUMBER},
	{FIELD(module)},
	{CHOICE("kind", kind, function_kinds)},
	{FIELD(name)},
	{FIELD(aliases), .flags = FIELD_OPTIONAL},
	{FIELD(address), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(size), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(local)},
	{CHOICE("language", language, languages)},
	{FIELD(unit), .flags = FIELD_OPTIONAL},
	{FIELD(signature), .flags = FIELD_OPTIONAL},
	{FIELD(file), .flags = FIELD_OPTIONAL},
	{FIELD(line), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(parent), .flags = FIELD_OPTIONAL},
};
const struct row_schema function_schema = {TABLE("function", function_fields)};

#undef ROW
#define ROW struct profile_frame
static const struct field frame_fields[] = {
	{ROW_NUMBER},
	{FIELD(function)},
	{FIELD_AS("outer_frame", outer), .flags = FIELD_OPTIONAL},
	{FIELD(call_line), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(self_ns)},
};
const struct row_schema frame_schema = {TABLE("frame", frame_fields)};

#undef ROW
#define ROW struct profile_event
static const struct field event_fields[] = {
	{ROW_NUMBER}, {FIELD(name)}, {FIELD(counted)}, {FIELD(enabled_ns)}, {FIELD(running_ns)},
};
const struct row_schema event_schema = {TABLE("event", event_fields)};

#undef ROW
#define ROW struct profile_event_total
static const struct field count_fields[] = {
	{FIELD(event)},
	{FIELD(frame)},
	{FIELD(count)},
};
const struct row_schema event_total_schema = {TABLE("event_count", count_fields)};

#undef ROW
#define ROW struct file_row
static const struct field file_fields[] = {
	{ROW_NUMBER},
	{FIELD(path)},
};
const struct row_schema file_schema = {TABLE("file", file_fields)};

#undef ROW
#define ROW struct address_row
static const struct field address_fields[] = {
	{ROW_NUMBER},
	{FIELD(frame)},
	{FIELD_AS("address", value), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(file), .flags = FIELD_OPTIONAL},
	{FIELD(line), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(self_ns)},
	{FIELD(subnormal_ns), .flags = FIELD_ZERO_IS_NULL, .since = 3},
};
const struct row_schema address_schema = {TABLE("address", address_fields)};

#undef ROW
#define ROW struct hotspot_row
static const struct field hotspot_fields[] = {
	{FIELD(frame)},
	{FIELD(file), .flags = FIELD_OPTIONAL},
	{FIELD(line), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(address), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(text), .flags = FIELD_OPTIONAL},
	{FIELD(self_ns)},
	{FIELD_AS("all_ns", mix_ns[MIX_ALL]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("scalar_ns", mix_ns[MIX_SCALAR]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("v128_ns", mix_ns[MIX_128]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("v256_ns", mix_ns[MIX_256]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("v512_ns", mix_ns[MIX_512]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("neon_ns", mix_ns[MIX_NEON]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("sve_ns", mix_ns[MIX_SVE]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("fma_ns", mix_ns[MIX_FMA]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("divide_ns", mix_ns[MIX_DIVIDE]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("gather_ns", mix_ns[MIX_GATHER]), .flags = FIELD_OPTIONAL},
	{FIELD_AS("stack_ns", mix_ns[MIX_STACK]), .flags = FIELD_OPTIONAL, .since = 2},
	{FIELD_AS("branches", traits.branches), .since = 2},
	{FIELD_AS("takes_extreme", traits.takes_extreme), .since = 2},
	{FIELD_AS("carries_value", traits.carries_value), .since = 2},
	{FIELD_AS("is_legacy", traits.is_legacy), .since = 2},
	{FIELD_AS("is_unoptimised", traits.is_unoptimised), .since = 2},
	{FIELD_AS("has_remarks", traits.has_remarks), .since = 2},
	{FIELD_AS("doubt", traits.rejection), .flags = FIELD_OPTIONAL, .since = 2},
	{FIELD_AS("is_collapsed", traits.is_collapsed), .since = 3},
	{FIELD_AS("dataflow", traits.dataflow), .since = 3},
	{FIELD_AS("fingerprint", traits.fingerprint), .since = 3},
	{FIELD_AS("check_function", traits.check), .flags = FIELD_OPTIONAL, .since = 3},
};
#define TRAIT_FIELDS 11
const struct row_schema line_schema = {.table = "line",
				       .size = sizeof(ROW),
				       .fields = hotspot_fields,
				       .field_count = COUNT_OF(hotspot_fields) - TRAIT_FIELDS,
				       .migrate = migrate_hotspot};
const struct row_schema loop_schema = {TABLE("loop", hotspot_fields), .migrate = migrate_hotspot};
const struct row_schema code_schema = {TABLE("code", hotspot_fields), .since = 2};

#undef ROW
#define ROW struct call_row
static const struct field call_fields[] = {
	{FIELD(frame)},
	{FIELD(loop), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(in_loop)},
	{FIELD(file)},
	{FIELD(line)},
	{FIELD(callee)},
	{FIELD(callee_frame), .flags = FIELD_OPTIONAL},
	{FIELD(path_ns)},
	{FIELD(is_through_plt), .since = 3},
	{FIELD(has_simple_power), .since = 3},
};
const struct row_schema call_schema = {TABLE("call", call_fields), .since = 2};

#undef ROW
#define ROW struct remark_row
static const char *const remark_kinds[REMARK_KINDS] = {
	"vectorised",   "dependence",  "call",          "overlap",       "reduction",
	"recurrence",   "cheap_model", "unknown_count", "branches",      "access",
	"unprofitable", "other",       "refused",       "no_definition", "not_inlined"};
static const struct field remark_fields[] = {
	{FIELD(frame)},
	{FIELD(loop), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{CHOICE("kind", kind, remark_kinds)},
	{FIELD(text)},
	{FIELD(file)},
	{FIELD(line)},
};
const struct row_schema remark_schema = {TABLE("remark", remark_fields), .since = 2};

#undef ROW
#define ROW struct instruction_row
static const struct field instruction_fields[] = {
	{FIELD(frame)},
	{FIELD(loop), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(address), .flags = FIELD_ANY_BITS},
	{FIELD(text)},
	{FIELD(line), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(self_ns)},
};
const struct row_schema instruction_schema = {TABLE("instruction", instruction_fields), .since = 2};

#undef ROW
#define ROW struct source_row
static const struct field source_fields[] = {
	{FIELD(file)},
	{FIELD(line)},
	{FIELD(text)},
};
const struct row_schema source_schema = {TABLE("source", source_fields), .since = 2};

#undef ROW
#define ROW struct path_row
static const struct field path_fields[] = {
	{ROW_NUMBER},
	{FIELD(parent), .flags = FIELD_OPTIONAL},
	{FIELD(address)},
	{FIELD(self_ns)},
};
const struct row_schema path_schema = {TABLE("path", path_fields)};
const struct row_schema wait_schema = {TABLE("wait", path_fields), .since = 2};

#undef ROW
#define ROW struct frame_steps_row
static const struct field frame_steps_fields[] = {
	{FIELD(frame), .flags = FIELD_KEY},
	{FIELD(steps)},
};
const struct row_schema frame_steps_schema = {TABLE("frame_steps", frame_steps_fields), .since = 2};

#undef ROW
#define ROW struct rank_steps_row
static const char *const categories[CATEGORIES] = {"application", "mpi", "openmp", "math",
						   "memory",      "io",  "system", "other"};
static const struct field rank_steps_fields[] = {
	{FIELD(first_rank)}, {FIELD(last_rank)},
	{FIELD(ranks)},      {CHOICE("category", category, categories)},
	{FIELD(cpu_ns)},     {FIELD(steps)},
};
const struct row_schema rank_steps_schema = {TABLE("rank_steps", rank_steps_fields), .since = 2};

#undef ROW
#define ROW struct process_row
static const struct field process_fields[] = {
	{FIELD(id), .flags = FIELD_KEY},
	{FIELD(host)},
	{FIELD(pid), .flags = FIELD_OPTIONAL},
	{FIELD(rank), .flags = FIELD_OPTIONAL},
	{FIELD(size), .flags = FIELD_OPTIONAL},
	{FIELD(launch)},
	{FIELD(module), .flags = FIELD_OPTIONAL},
	{FIELD(start_ns)},
	{FIELD(end_ns)},
	{FIELD(paused_ns)},
	{FIELD(ending), .flags = FIELD_OPTIONAL},
	{FIELD(ending_detail), .flags = FIELD_OPTIONAL},
	{FIELD_AS("mpi_init_end_ns", init_end_ns), .flags = FIELD_OPTIONAL},
	{FIELD_AS("mpi_finalize_start_ns", finalize_start_ns), .flags = FIELD_OPTIONAL},
	{FIELD(mpi_calls)},
	{FIELD(mpi_paused_ns), .flags = FIELD_OPTIONAL, .since = 2},
};
const struct row_schema process_schema = {TABLE("process", process_fields)};

#undef ROW
#define ROW struct thread_row
#define THREAD_FACTS                                                                               \
	{FIELD(id), .flags = FIELD_KEY}, {FIELD(process)},                                         \
		{FIELD(tid), .flags = FIELD_ZERO_IS_NULL}, {CHOICE("role", role, roles)},          \
		{FIELD(start_routine), .flags = FIELD_OPTIONAL}, {FIELD(start_ns)},                \
		{FIELD(end_ns)}, {FIELD(affinity)}, {FIELD(source)}, {FIELD(samples)},             \
		{FIELD(cpu_ns)}, {FIELD(useful_ns)}, {FIELD(serial_ns)}, {FIELD(mpi_ns)},          \
	{                                                                                          \
		FIELD(categories)                                                                  \
	}
#define THREAD_WAIT                                                                                \
	{                                                                                          \
		FIELD_AS("waited_ns", run_queue_ns), .flags = FIELD_OPTIONAL, .since = 2           \
	}
static const struct field thread_fields[] = {THREAD_FACTS, {FIELD(weights)}, THREAD_WAIT};
const struct row_schema thread_schema = {TABLE("thread", thread_fields)};

// The weights are most of a large profile, so they are read apart from the rest.
static const struct field thread_facts_fields[] = {THREAD_FACTS, THREAD_WAIT};
const struct row_schema thread_facts_schema = {TABLE("thread", thread_facts_fields)};
static const struct field thread_weights_fields[] = {{FIELD(samples)}, {FIELD(weights)}};
const struct row_schema thread_weights_schema = {TABLE("thread", thread_weights_fields)};

const struct row_schema *const row_schemas[] = {&run_schema,
						&setting_schema,
						&warning_schema,
						&raw_file_schema,
						&host_schema,
						&module_schema,
						&unit_schema,
						&lambda_schema,
						&function_schema,
						&frame_schema,
						&event_schema,
						&event_total_schema,
						&file_schema,
						&address_schema,
						&line_schema,
						&loop_schema,
						&failure_schema,
						&path_schema,
						&process_schema,
						&thread_schema,
						&code_schema,
						&call_schema,
						&remark_schema,
						&instruction_schema,
						&source_schema,
						&wait_schema,
						&frame_steps_schema,
						&rank_steps_schema,
						NULL};

#undef ROW
#define ROW struct warning_row
static const struct field counting_warning_fields[] = {
	{FIELD(kind)},
	{FIELD(cause)},
	{FIELD(remedy), .flags = FIELD_OPTIONAL},
};
const struct row_schema counting_warning_schema = {
	TABLE("counting_warning", counting_warning_fields), .is_optional = true};

#undef ROW
#define ROW struct profile_counting
#define ROOF(name, member)                                                                         \
	{                                                                                          \
		FIELD_AS(name, roofs.member), .flags = FIELD_ZERO_IS_NULL                          \
	}
static const struct field counting_fields[] = {
	{FIELD(command)},
	{FIELD(wall_ns)},
	ROOF("roof_threads", threads),
	ROOF("scalar_per_s", instructions_per_s[MIX_SCALAR]),
	ROOF("v128_per_s", instructions_per_s[MIX_128]),
	ROOF("v256_per_s", instructions_per_s[MIX_256]),
	ROOF("v512_per_s", instructions_per_s[MIX_512]),
	ROOF("neon_per_s", instructions_per_s[MIX_NEON]),
	ROOF("sve_per_s", instructions_per_s[MIX_SVE]),
	ROOF("scalar_flops_per_s", scalar_flops_per_s),
	ROOF("vector_flops_per_s", vector_flops_per_s),
	ROOF("l1_bytes_per_s", bytes_per_s[LEVEL_L1]),
	ROOF("l2_bytes_per_s", bytes_per_s[LEVEL_L2]),
	ROOF("l3_bytes_per_s", bytes_per_s[LEVEL_L3]),
	ROOF("memory_bytes_per_s", bytes_per_s[LEVEL_MEMORY]),
	ROOF("l1_bytes", cache_bytes[LEVEL_L1]),
	ROOF("l2_bytes", cache_bytes[LEVEL_L2]),
	ROOF("l3_bytes", cache_bytes[LEVEL_L3]),
	{FIELD_AS("roof_host", roofs.host), .flags = FIELD_OPTIONAL | FIELD_MAY_BE_ABSENT},
	{FIELD_AS("read_bytes_per_s", roofs.read_bytes_per_s),
	 .flags = FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT},
	{FIELD_AS("updated_bytes_per_s", roofs.updated_bytes_per_s),
	 .flags = FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT},
};
const struct row_schema counting_schema = {TABLE("counting", counting_fields), .is_optional = true};

#undef ROW
#define ROW struct profile_work
static const struct field work_fields[] = {
	{FIELD(frame)},
	{FIELD(address), .flags = FIELD_ZERO_IS_NULL | FIELD_ANY_BITS},
	{FIELD(counted)},
	{FIELD(reason), .flags = FIELD_OPTIONAL},
	{FIELD(flops)},
	{FIELD(bytes_loaded)},
	{FIELD(bytes_stored)},
	{FIELD(instructions)},
	{FIELD_AS("scalar", arithmetic[MIX_SCALAR])},
	{FIELD_AS("v128", arithmetic[MIX_128])},
	{FIELD_AS("v256", arithmetic[MIX_256])},
	{FIELD_AS("v512", arithmetic[MIX_512])},
	{FIELD_AS("neon", arithmetic[MIX_NEON])},
	{FIELD_AS("sve", arithmetic[MIX_SVE])},
	{FIELD(calls), .flags = FIELD_OPTIONAL},
	{FIELD(iterations), .flags = FIELD_OPTIONAL},
	{FIELD(entries), .flags = FIELD_OPTIONAL},
	{FIELD(footprint_bytes), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(lacks_flops)},
	{FIELD(lacks_bytes)},
	{FIELD(is_masked)},
	{FIELD(may_lack_flops), .flags = FIELD_MAY_BE_ABSENT},
	{FIELD(is_other_work), .flags = FIELD_MAY_BE_ABSENT},
	{FIELD(fetched_bytes), .flags = FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT},
	{FIELD(dirtied_bytes), .flags = FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT},
	{FIELD(streamed_bytes), .flags = FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT},
	{FIELD(arithmetic_ns), .flags = FIELD_ZERO_IS_NULL | FIELD_MAY_BE_ABSENT},
};
const struct row_schema work_schema = {TABLE("work", work_fields), .is_optional = true};
const struct row_schema loop_work_schema = {TABLE("loop_work", work_fields), .is_optional = true};

const struct row_schema *const counting_row_schemas[] = {&counting_schema, &counting_warning_schema,
							 &work_schema, &loop_work_schema, NULL};

#undef ROW
#define ROW struct message_run_row
static const struct field message_run_fields[] = {
	{FIELD(problem), .flags = FIELD_OPTIONAL},
	{FIELD(ranks)},
	{FIELD(is_partial)},
};
const struct row_schema message_run_schema = {TABLE("message_run", message_run_fields), .since = 3,
					      .is_optional = true};

#undef ROW
#define ROW struct message_site_row
static const struct field message_site_fields[] = {
	{FIELD(call)},
	{FIELD(frame), .flags = FIELD_OPTIONAL},
	{FIELD(file), .flags = FIELD_OPTIONAL},
	{FIELD(line), .flags = FIELD_ZERO_IS_NULL},
	{FIELD(ranks)},
	{FIELD(is_send)},
	{FIELD(calls)},
	{FIELD(bytes), .flags = FIELD_OPTIONAL},
	{FIELD(fetched_bytes), .flags = FIELD_OPTIONAL},
	{FIELD(sizes)},
	{FIELD(path_ns)},
	{FIELD(timed_ns), .flags = FIELD_OPTIONAL},
	{FIELD(waiting_ns), .flags = FIELD_OPTIONAL},
};
const struct row_schema message_site_schema = {TABLE("message_site", message_site_fields),
					       .since = 3, .is_optional = true};

#undef ROW
#define ROW struct message_pair_row
static const char *const pair_kinds[PAIR_KINDS] = {"point-to-point", "one-sided", "collective"};
static const struct field message_pair_fields[] = {
	{FIELD(sender), .flags = FIELD_OPTIONAL},
	{FIELD(receiver), .flags = FIELD_OPTIONAL},
	{CHOICE("kind", kind, pair_kinds)},
	{FIELD(calls)},
	{FIELD(bytes)},
	{FIELD(same_host), .flags = FIELD_OPTIONAL},
};
const struct row_schema message_pair_schema = {TABLE("message_pair", message_pair_fields),
					       .since = 3, .is_optional = true};
