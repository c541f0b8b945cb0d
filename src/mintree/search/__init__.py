"""The search engines: reductions and bounds in Python, kernels in native/."""
