"""Find the words that a vocabulary misses, and propose a place for each."""
