"""The Tree value, its checker and its exports."""
