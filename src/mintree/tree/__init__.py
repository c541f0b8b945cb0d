"""Decision trees: nodes as plain data, their check and exports as functions, and the public classes."""
