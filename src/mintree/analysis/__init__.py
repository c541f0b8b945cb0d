"""Records in, tables and figures out. It runs no solver."""
