"""A tree as one CASE expression, which gives what `predict` gives or makes the database report an error."""

from mintree.tree.sql.expression import Builder, scores_sql, to_sql

__all__ = ["Builder", "scores_sql", "to_sql"]
