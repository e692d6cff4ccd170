#include "profile/hot_code.h"

#include "profile/scan.h"

struct error *hot_code_load(struct hot_code *code, const char *path, const struct profile *profile,
			    bool with_text)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	uint32_t frames = profile->frames.count;
	struct call_row call;
	EACH_ROW(call, &reader, &call_schema, &code->strings)
	if (row_check(&scan, call.frame < frames &&
				     (call.callee_frame == NONE || call.callee_frame < frames)))
		ARRAY_PUSH(&code->calls, call);
	struct remark_row remark;
	EACH_ROW(remark, &reader, &remark_schema, &code->strings)
	if (row_check(&scan, remark.frame < frames))
		ARRAY_PUSH(&code->remarks, remark);
	if (!with_text)
		return TAKE(reader.error);
	struct instruction_row instruction;
	EACH_ROW(instruction, &reader, &instruction_schema, &code->strings)
	if (row_check(&scan, instruction.frame < frames))
		ARRAY_PUSH(&code->instructions, instruction);
	struct source_row line;
	EACH_ROW(line, &reader, &source_schema, &code->strings)
	ARRAY_PUSH(&code->source, line);
	return TAKE(reader.error);
}

void hot_code_fini(struct hot_code *code)
{
	interner_fini(&code->strings);
	free(code->calls.items);
	free(code->remarks.items);
	free(code->instructions.items);
	free(code->source.items);
}
