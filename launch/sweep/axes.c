#include "sweep/axes.h"

#include "base/text.h"

#include <ctype.h>

#define MAX_VARIABLES 200
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/** Each stretch of awkward characters becomes a dash, and none comes first: -O3 -g is O3-g. */
static const char *safe_label(struct plan *plan, const char *text)
{
	AUTO_BUFFER struct buffer label = {0};
	bool gap = false;
	for (; *text; text++) {
		if (!isalnum((unsigned char)*text) && !(*text & 0x80) && !strchr("_+", *text) &&
		    !(*text == '.' && label.length)) {
			gap = true;
			continue;
		}
		if (gap)
			buffer_separate(&label, "-");
		buffer_add_char(&label, *text);
		gap = false;
	}
	return intern(&plan->document.strings, label.length ? label.bytes : "none");
}

static bool is_named(const struct axes *axes, const char *name)
{
	ARRAY_EACH(known, &axes->names)
		if (*known == name)
			return true;
	return false;
}

static struct error *add_name(struct axes *axes, const struct plan *plan, const struct node *key)
{
	const char *name = key->text;
	if (!*name || count_digits(name) || name[strspn(name, NAME_CHARACTERS)])
		return error_advise(
			document_error(&plan->document, key, "`%s` cannot name a variable", name),
			"Use letters, digits and _, and put a space after the colon.");
	if (is_one_of(name, strlen(name), PLAN_OWN_VARIABLES))
		return error_advise(
			document_error(&plan->document, key, "the sweep sets %s itself", name),
			"Choose another name.");
	if (!is_named(axes, name))
		ARRAY_PUSH(&axes->names, name);
	if (axes->names.count > MAX_VARIABLES)
		return document_error(&plan->document, key,
				      "there are more than the limit of %d variables",
				      MAX_VARIABLES);
	return NULL;
}

static struct axis *add_axis(struct axes *axes)
{
	ARRAY_EXTEND(&axes->list, axes->list.count + 1);
	return &axes->list.items[axes->list.count - 1];
}

static struct choice *add_choice(struct axis *axis, const char *label, const struct node *place)
{
	uint32_t index =
		ARRAY_PUSH(&axis->choices, (struct choice){.label = label, .place = place});
	return &axis->choices.items[index];
}

static struct error *check_is_value(const struct plan *plan, const char *name,
				    const struct node *value)
{
	if (value->kind == NODE_TEXT)
		return NULL;
	return error_advise(
		document_error(&plan->document, value, "a value of %s must be text", name),
		"Put it in quotes if it has brackets or `: `. Labels go as in {fast: -O3, small: "
		"-Os}.");
}

static struct error *check_is_mapping(const struct plan *plan, const char *what,
				      const struct node *node, const char *example)
{
	if (node->kind == NODE_MAPPING || node->is_blank)
		return NULL;
	return error_advise(
		document_error(&plan->document, node, "%s must map names to values", what),
		"Write lines such as `%s` below it, indented and with no dash.", example);
}

static struct error *add_variable(struct axes *axes, const struct plan *plan,
				  const struct node_entry *entry, struct choice *choice)
{
	TRY(add_name(axes, plan, entry->key));
	TRY(check_is_value(plan, entry->key->text, entry->value));
	ARRAY_PUSH(&choice->variables,
		   (struct variable){.name = entry->key->text, .value = entry->value->text});
	return NULL;
}

static struct error *read_constants(struct axes *axes, const struct plan *plan,
				    const struct node *mapping, struct choice *choice)
{
	TRY(check_is_mapping(plan, "`env`", mapping, "CC: gcc"));
	ARRAY_EACH(entry, &mapping->entries)
		TRY(add_variable(axes, plan, entry, choice));
	return NULL;
}

static struct error *read_variant(struct axes *axes, struct plan *plan,
				  const struct node_entry *variant, struct axis *axis)
{
	const struct node *body = variant->value;
	TRY(check_is_mapping(plan, "a variant", body, "CC: gcc"));
	const struct node *name = variant->key ? variant->key : node_get(body, "name");
	if (!name || !*name->text)
		return error_advise(
			document_error(&plan->document, body, "this variant has no name"),
			"Add `name: NAME` to it.");
	struct choice *choice = add_choice(axis, safe_label(plan, name->text), name);
	choice->has_scripts = true;
	choice->scripts = plan->scripts;
	TRY(scripts_read(&plan->document, body, &choice->scripts));
	ARRAY_EACH(entry, &body->entries) {
		const char *key = entry->key->text;
		if (is_one_of(key, strlen(key), "check metric repeats record tolerance baseline"))
			return error_advise(document_error(&plan->document, entry->key,
							   "`%s` is the same for all variants",
							   key),
					    "Move it to the top level.");
		if (strcmp(key, "env") == 0)
			TRY(read_constants(axes, plan, entry->value, choice));
		else if (!is_one_of(key, strlen(key), "name setup build run"))
			TRY(add_variable(axes, plan, entry, choice));
	}
	return NULL;
}

static struct error *read_variants(struct axes *axes, struct plan *plan, const struct node *node)
{
	if (!node->entries.count)
		return error_advise(
			document_error(&plan->document, node, "`variants` lists no variant"),
			"Write lines such as `fast: {CC: gcc, FLAGS: -O3}` below it.");
	struct axis *axis = add_axis(axes);
	ARRAY_EACH(entry, &node->entries)
		TRY(read_variant(axes, plan, entry, axis));
	return NULL;
}

static struct error *read_values(struct plan *plan, const char *name, const struct node *values,
				 struct axis *axis)
{
	if (values->is_blank || (values->kind != NODE_TEXT && !values->entries.count))
		return error_advise(
			document_error(&plan->document, values, "%s has no values", name),
			"List them, as in [gcc, clang]. An empty one is written \"\".");
	if (values->kind == NODE_TEXT) {
		struct choice *only = add_choice(axis, NULL, values);
		ARRAY_PUSH(&only->variables,
			   (struct variable){.name = name, .value = values->text});
	}
	ARRAY_EACH(item, &values->entries) {
		// A list may label some of its values: [-O2, fast: -O3 -ffast-math].
		bool is_pair = !item->key && item->value->kind == NODE_MAPPING &&
			       item->value->entries.count == 1;
		const struct node_entry *entry = is_pair ? item->value->entries.items : item;
		const struct node *named = entry->key ? entry->key : entry->value;
		TRY(check_is_value(plan, name, entry->value));
		// {o3:-O3} and {link: -Wl,-s} would otherwise set the variable to nothing.
		if (entry->key && entry->value->is_blank)
			return error_advise(
				document_error(&plan->document, named,
					       "the label `%s` has no value", named->text),
				"Put a space after the colon, and quotes around a value "
				"with a comma. An empty one is written \"\".");
		struct choice *choice = add_choice(axis, safe_label(plan, named->text), named);
		ARRAY_PUSH(&choice->variables, (struct variable){
						       .name = name,
						       .value = entry->value->text,
						       .label = choice->label,
					       });
	}
	return NULL;
}

/** Whether a matrix or a variant sets @name already. `env`, the first axis, gives only defaults. */
static bool is_varied(const struct axes *axes, const char *name)
{
	for (uint32_t i = 1; i < axes->list.count; i++)
		ARRAY_EACH(choice, &axes->list.items[i].choices)
			ARRAY_EACH(variable, &choice->variables)
				if (variable->name == name)
					return true;
	return false;
}

static struct error *read_matrix(struct axes *axes, struct plan *plan, const char *key)
{
	const struct node *matrix = plan_setting(plan, key);
	if (!matrix)
		return NULL;
	TRY(check_is_mapping(plan, "a matrix", matrix, "CC: [gcc, clang]"));
	ARRAY_EACH(entry, &matrix->entries) {
		const char *name = entry->key->text;
		if (is_one_of(name, strlen(name),
			      "exclude include run-matrix run build setup check metric repeats"))
			return error_advise(
				document_error(&plan->document, entry->key,
					       "`%s` cannot be inside `%s`", name, key),
				"%s",
				strcmp(name, "include") == 0
					? "List such variants under `variants`, at the top level."
					: "Move it to the top level, with no indentation.");
		TRY(add_name(axes, plan, entry->key));
		if (is_varied(axes, name))
			return error_advise(
				document_error(&plan->document, entry->key,
					       "%s is also set by another matrix or a variant",
					       name),
				"Keep it in one place.");
		TRY(read_values(plan, name, entry->value, add_axis(axes)));
	}
	return NULL;
}

struct error *axes_read(struct axes *axes, struct plan *plan)
{
	const struct node *constants = plan_setting(plan, "env");
	const struct node *variants = plan_setting(plan, "variants");
	struct choice *defaults = add_choice(add_axis(axes), NULL, plan->document.root);
	if (constants)
		TRY(read_constants(axes, plan, constants, defaults));
	if (variants)
		TRY(read_variants(axes, plan, variants));
	TRY(read_matrix(axes, plan, "matrix"));
	axes->build_axes = axes->list.count;
	return read_matrix(axes, plan, "run-matrix");
}

void axes_fini(struct axes *axes)
{
	ARRAY_EACH(axis, &axes->list) {
		ARRAY_EACH(choice, &axis->choices)
			free(choice->variables.items);
		free(axis->choices.items);
	}
	free(axes->list.items);
	free(axes->names.items);
}
