"""Proofs of optimality that can be checked without trusting a search. See docs/certificates.md."""

from mintree.certificate.check import Claim, verify

__all__ = ["Claim", "verify"]
