"""Tables in, a validated Dataset out; benchmark suites; generators."""
