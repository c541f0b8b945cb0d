"""The search for the best monotone tree. See docs/rules.md."""
