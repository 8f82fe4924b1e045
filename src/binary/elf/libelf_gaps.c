// The libelf.a of elfutils 0.192, as in Debian 13, calls four functions that it does not hold. `make static` offers
// these last, so any other release keeps its own. Each is given the address of a tree's root.
#include <search.h>
#include <stddef.h>

typedef int compare_keys(const void *, const void *);

void eu_search_tree_init(void **root);
void eu_search_tree_fini(void **root, void (*free_key)(void *));
void *eu_tsearch(const void *key, void **root, compare_keys *compare);
void *eu_tdelete(const void *key, void **root, compare_keys *compare);

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void eu_search_tree_fini(void **root, void (*free_key)(void *))
{
	tdestroy(*root, free_key);
}

void *eu_tsearch(const void *key, void **root, compare_keys *compare)
{
	return tsearch(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, compare_keys *compare)
{
	return tdelete(key, root, compare);
}
