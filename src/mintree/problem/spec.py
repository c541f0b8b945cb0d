"""A solver or an objective with its settings, written as `NAME` or `NAME:key=value,key=value`."""

from collections.abc import Mapping

from mintree.errors import InputError


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    name, _, written = spec.partition(":")
    settings: dict[str, str] = {}
    for pair in filter(None, map(str.strip, written.split(","))):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"in {spec!r}, write the option {pair!r} as key=value")
        if key in settings:
            raise InputError(f"{spec!r} sets {key!r} twice")
        settings[key] = value
    return name.strip(), settings


def with_settings(spec: str, settings: Mapping[str, object]) -> str:
    """`spec`, which may be a bare name, with these appended."""
    written = ",".join(f"{key}={spell(value)}" for key, value in settings.items())
    return f"{spec}{',' if ':' in spec else ':'}{written}" if written else spec


def spell(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
