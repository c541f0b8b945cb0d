"""Suites, samples, generators and downloads, and the names by which DATA asks for them."""
