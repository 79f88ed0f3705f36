"""A grid of treebanks, raw corpora, methods and seeds: its spec, its runs, and their figures."""
