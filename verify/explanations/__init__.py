"""A found proof, told to a reader. Nothing here is trusted: a block is read back and checked like any written proof."""
