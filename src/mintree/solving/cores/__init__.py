"""How `cores` drives its searches: for perfect trees, and for trees with errors."""
