"""The record of one run of a study, and the file that holds them."""
