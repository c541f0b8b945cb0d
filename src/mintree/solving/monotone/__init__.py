"""The search for the best monotone tree. See docs/rules.md.

Every leaf holds a training row, and under a loss other than errors some weight. A threshold lies midway
between two neighbouring values of the whole column. The counter `monotone_nodes` gives the search's steps.
"""
