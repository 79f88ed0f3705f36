"""A small treebank and raw text in, a fast and accurate dependency parser out."""
