"""How people write one value."""
