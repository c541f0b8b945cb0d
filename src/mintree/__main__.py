"""`python -m mintree`."""

from mintree.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
