"""Finding things: the tree, the filters and the lists."""
