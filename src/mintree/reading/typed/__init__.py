"""Sources that say what each of their columns is."""
