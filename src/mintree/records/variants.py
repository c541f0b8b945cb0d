"""What was ours in the rivals of release 0.1.0, whose records do not say so themselves."""

from collections.abc import Mapping

_OUR_SWITCHES = {
    "narodytska": ("reduce", "order", "lazy"),
    "janota": ("reduce", "order", "lazy", "forks"),
    "streed": ("reduce", "lazy"),
}


def released_variant(solver_name: str, settings: Mapping[str, object]) -> str | None:
    if solver_name in ("cpsat", "ilp"):
        return "a model of our own"
    ours = [name for name in _OUR_SWITCHES.get(solver_name, ()) if settings.get(name)]
    return f"with our {', '.join(ours)}" if ours else None
