#include "sigsafe/calltree.h"
#include "sigsafe/flat.h"
#include "unit.h"

TEST(full_table_refuses_only_new_locations)
{
	AUTO_FREE struct flat *flat = xcalloc(1, sizeof *flat);
	for (uint64_t location = 0; location < FLAT_CAPACITY; location++)
		assert_true(flat_add(flat, location, 1));
	assert_false(flat_add(flat, FLAT_CAPACITY, 1));
	assert_true(flat_add(flat, 7, 10));
	assert_int_equal(flat->entries[7].weight_ns, 11);
	flat_clear(flat);
	assert_true(flat_add(flat, 7, 1));
	assert_int_equal(flat->count, 1);
}

TEST(paths_share_their_prefix)
{
	AUTO_FREE struct calltree *tree = xcalloc(1, sizeof *tree);
	assert_true(calltree_add(tree, (uint64_t[]){3, 2, 1}, 3, 10, 5));
	assert_true(calltree_add(tree, (uint64_t[]){4, 2, 1}, 3, 20, 6));
	assert_true(calltree_add(tree, (uint64_t[]){2, 1}, 2, 40, 7));
	assert_true(calltree_add(tree, (uint64_t[]){3, 2, 1}, 3, 80, 8));
	assert_int_equal(tree->count, 4);
	assert_int_equal(tree->nodes[1].weight_ns, 40);
	assert_int_equal(tree->nodes[2].weight_ns, 90);
	assert_int_equal(tree->nodes[2].first_ms, 5);
	assert_int_equal(tree->nodes[2].last_ms, 8);
	assert_int_equal(tree->nodes[3].parent, 2);
}

TEST(full_tree_refuses_new_path)
{
	AUTO_FREE struct calltree *tree = xcalloc(1, sizeof *tree);
	for (uint64_t leaf = 1; leaf < CALLTREE_CAPACITY; leaf++)
		assert_true(calltree_add(tree, (uint64_t[]){leaf, 0}, 2, 1, 0));
	assert_false(calltree_add(tree, (uint64_t[]){CALLTREE_CAPACITY, 0}, 2, 1, 0));
	assert_true(calltree_add(tree, (uint64_t[]){5, 0}, 2, 1, 0));
	calltree_clear(tree);
	assert_true(calltree_add(tree, (uint64_t[]){CALLTREE_CAPACITY, 0}, 2, 1, 0));
	assert_int_equal(tree->count, 2);
}

TEST(random_paths_read_back)
{
	AUTO_FREE struct calltree *tree = xcalloc(1, sizeof *tree);
	uint64_t seed = 1;
	for (int i = 0; i < 2000; i++) {
		uint64_t path[6];
		size_t depth = 1 + random_below(&seed, COUNT_OF(path));
		for (size_t level = 0; level < depth; level++)
			path[level] = random_below(&seed, 3);
		assert_true(calltree_add(tree, path, depth, 1, 0));
		uint32_t node = tree->last_path[depth - 1];
		for (size_t level = 0; level < depth; level++, node = tree->nodes[node - 1].parent)
			assert_int_equal(tree->nodes[node - 1].location, path[level]);
		assert_int_equal(node, 0);
	}
	assert_in_range(tree->count, 1, 3 + 9 + 27 + 81 + 243 + 729);
}

RUN_TESTS(CASE(full_table_refuses_only_new_locations), CASE(paths_share_their_prefix),
	  CASE(full_tree_refuses_new_path), CASE(random_paths_read_back))
