"""Studies: plan/ expands one into jobs, and run/ runs those under limits and writes their records."""
