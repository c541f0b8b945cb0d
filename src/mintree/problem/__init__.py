"""What is asked and what is answered: objectives, constraints, limits and results."""
