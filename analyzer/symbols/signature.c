#include "symbols/signature.h"

#include "base/text.h"
#include "names/cxx.h"
#include "names/demangle.h"
#include "names/labels.h"
#include "names/regions.h"

#include <dwarf.h>

// Bounds on the work for one name, which damaged data could make endless.
#define MAX_DEPTH 48
#define MAX_STEPS 20000

struct writer {
	struct debug *debug;
	struct buffer text;
	enum language language;
	int depth;
	int steps;
};

static void add_entity(struct writer *writer, Dwarf_Die *die);
static void add_type_of(struct writer *writer, Dwarf_Die *die, bool keep_qualifiers);

static bool descend(struct writer *writer)
{
	if (writer->depth >= MAX_DEPTH || ++writer->steps > MAX_STEPS ||
	    writer->text.length > MAX_NAME_LENGTH)
		return false;
	writer->depth++;
	return true;
}

static void add_comma(struct writer *writer)
{
	if (!ends_with(buffer_text(&writer->text), "(") &&
	    !ends_with(buffer_text(&writer->text), "<"))
		buffer_add(&writer->text, ", ");
}

static bool is_const_method(Dwarf_Die *this_parameter)
{
	Dwarf_Die type = *this_parameter;
	for (int i = 0; i < 4 && debug_follow(&type, DW_AT_type, &type); i++)
		if (dwarf_tag(&type) == DW_TAG_pointer_type)
			return debug_follow(&type, DW_AT_type, &type) &&
			       dwarf_tag(&type) == DW_TAG_const_type;
	return false;
}

/** Returns whether `this` points to const. */
static bool add_parameter_types(struct writer *writer, Dwarf_Die *function)
{
	bool constant = false;
	bool first = true;
	Dwarf_Die die;
	for (int end = dwarf_child(function, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_GNU_formal_parameter_pack && descend(writer)) {
			add_parameter_types(writer, &die);
			writer->depth--;
		}
		if (tag != DW_TAG_formal_parameter)
			continue;
		if (debug_flag(&die, DW_AT_artificial)) {
			constant |= first && is_const_method(&die);
		} else {
			add_comma(writer);
			add_type_of(writer, &die, false);
		}
		first = false;
	}
	return constant;
}

static void add_parameters(struct writer *writer, Dwarf_Die *function)
{
	buffer_add_char(&writer->text, '(');
	buffer_add(&writer->text, add_parameter_types(writer, function) ? ") const" : ")");
}

static void add_type_of(struct writer *writer, Dwarf_Die *die, bool keep_qualifiers)
{
	Dwarf_Die type;
	if (!debug_follow(die, DW_AT_type, &type)) {
		buffer_add(&writer->text, "void");
		return;
	}
	if (!descend(writer))
		return;
	int tag = dwarf_tag(&type);
	switch (tag) {
	case DW_TAG_typedef:
	case DW_TAG_restrict_type:
		add_type_of(writer, &type, keep_qualifiers);
		break;
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
		add_type_of(writer, &type, keep_qualifiers);
		if (keep_qualifiers)
			buffer_add(&writer->text,
				   tag == DW_TAG_const_type ? " const" : " volatile");
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_ptr_to_member_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
	case DW_TAG_array_type:
		add_type_of(writer, &type, true);
		buffer_add(&writer->text, tag == DW_TAG_reference_type          ? "&"
					  : tag == DW_TAG_rvalue_reference_type ? "&&"
					  : tag == DW_TAG_array_type            ? "[]"
										: "*");
		break;
	case DW_TAG_subroutine_type:
		add_type_of(writer, &type, true);
		add_parameters(writer, &type);
		break;
	default:
		add_entity(writer, &type);
	}
	writer->depth--;
}

static void add_template_arguments(struct writer *writer, Dwarf_Die *instance)
{
	Dwarf_Die die;
	for (int end = dwarf_child(instance, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_GNU_template_parameter_pack && descend(writer)) {
			add_template_arguments(writer, &die);
			writer->depth--;
		} else if (tag == DW_TAG_template_type_parameter) {
			add_comma(writer);
			add_type_of(writer, &die, true);
		} else if (tag == DW_TAG_template_value_parameter) {
			add_comma(writer);
			buffer_format(&writer->text, "%d",
				      (int)debug_number(&die, DW_AT_const_value));
		}
	}
}

/**
 * Add @name. Template arguments with lambdas are rebuilt, since compilers spell those differently.
 */
static void add_own_name(struct writer *writer, Dwarf_Die *die, const char *name)
{
	size_t stem = strcspn(name, "<");
	if (!name[stem] || starts_with(name, "operator<") ||
	    !(strstr(name, "<lambda(") || strstr(name, "(lambda at "))) {
		buffer_add(&writer->text, name);
		return;
	}
	buffer_add_bytes(&writer->text, name, stem + 1);
	size_t before = writer->text.length;
	add_template_arguments(writer, die);
	if (writer->text.length == before)
		buffer_add(&writer->text, name + stem + 1);
	else
		buffer_add_char(&writer->text, '>');
}

static bool is_region(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	return dwarf_tag(die) == DW_TAG_subprogram && name && region_parse(name, NULL);
}

static void add_scope(struct writer *writer, Dwarf_Die *die)
{
	Dwarf_Die parent = *die;
	do {
		if (!debug_parent(writer->debug, &parent, &parent))
			return;
	} while (is_region(&parent));
	add_entity(writer, &parent);
	buffer_add(&writer->text, "::");
}

/** Clang gives no name to an inlined function around a lambda, but the lambda's symbol has it. */
static void add_scope_from_symbol(struct writer *writer, const char *symbol)
{
	AUTO_FREE char *plain = demangle(symbol);
	const char *start = plain;
	int depth = 0;
	for (const char *at = plain; *at; at++) {
		if (depth == 0 && starts_with_any(at, "::{lambda ::$_")) {
			buffer_add_bytes(&writer->text, start, (size_t)(at + strlen("::") - start));
			return;
		}
		if (depth == 0 && *at == ' ' && !starts_with(at, " const"))
			start = at + 1; // The word before the space was a return type.
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
	}
}

static void add_lambda(struct writer *writer, Dwarf_Die *die, uint32_t on_line)
{
	// File and line identify a lambda, so its scope is kept only if that is a template.
	size_t start = writer->text.length;
	Dwarf_Die parent;
	bool named = debug_parent(writer->debug, die, &parent) && dwarf_diename(&parent) &&
		     !is_region(&parent);
	const char *symbol = named ? NULL : debug_lambda_symbol(writer->debug, die);
	if (symbol)
		add_scope_from_symbol(writer, symbol);
	else
		add_scope(writer, die);
	const char *scope = buffer_text(&writer->text) + start;
	const char *angle = strchr(scope, '<');
	const char *parameters = strrchr(scope, '(');
	if (!angle || (parameters && angle > parameters))
		buffer_truncate(&writer->text, start);

	buffer_format(&writer->text, LAMBDA_MARK "%s:%u",
		      base_name(debug_declared_file(writer->debug, die)),
		      (unsigned)debug_number(die, DW_AT_decl_line));
	if (on_line)
		buffer_format(&writer->text, ".%u", on_line + 1);
	buffer_add_char(&writer->text, '}');
}

static void add_entity(struct writer *writer, Dwarf_Die *die)
{
	if (!descend(writer))
		return;
	Dwarf_Die declaration = debug_declaration(die);
	const char *name = dwarf_diename(die);
	int tag = dwarf_tag(&declaration);
	uint32_t on_line;
	if (writer->language == LANGUAGE_FORTRAN &&
	    (debug_flag(die, DW_AT_main_subprogram) ||
	     debug_number(die, DW_AT_calling_convention) == DW_CC_program)) {
		buffer_add(&writer->text, "main");
	} else if (cxx_may_name_closure(name) &&
		   debug_is_lambda(writer->debug, &declaration, &on_line)) {
		add_lambda(writer, &declaration, on_line);
	} else {
		if (tag != DW_TAG_base_type)
			add_scope(writer, &declaration);
		const char *anonymous =
			tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
		add_own_name(writer, &declaration, name ? name : anonymous);
		if (tag == DW_TAG_subprogram && writer->language == LANGUAGE_CXX)
			add_parameters(writer, &declaration);
	}
	writer->depth--;
}

char *signature_of(struct debug *debug, Dwarf_Die *die)
{
	if (!dwarf_diename(die))
		return NULL;
	struct writer writer = {.debug = debug, .language = debug_language(die)};
	add_entity(&writer, die);
	return buffer_take(&writer.text);
}
