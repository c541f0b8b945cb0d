"""A file or a frame in, a Dataset out."""
