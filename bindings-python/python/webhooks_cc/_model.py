"""The base of every model: a frozen record that reads its fields from JSON on demand.

A field's `kind` says what its JSON becomes: `None` for anything, `str`, `int`, `float`, `bool`,
`list` or `dict` for a plain value of that type, a model class, `[kind]`, `{str: kind}`, or a
function of the plain value. A member of another type counts as missing.
"""

from __future__ import annotations

from ._native import Field, Json, dumps
from ._values import observer, to_iso_time, to_wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar

    from typing_extensions import Self, dataclass_transform
else:

    def dataclass_transform(**_: object) -> object:
        return lambda cls: cls


_LONGEST_SHOWN = 200
_ARGUMENT_KINDS: dict[Field, object] = {}

# pytest would print the arguments of these frames, secrets among them.
__tracebackhide__ = True


def optional(key: str, kind: object = None, *, secret: bool = False) -> Any:
    """A field that is `None` when its member is missing."""
    return Field(key, kind, None, secret)


def member(key: str, kind: object = None, *, default: object = None, secret: bool = False) -> Any:
    """A field that is `default`, or else empty, when its member is missing.

    A method `_missing_<key>` of the model takes precedence.
    """

    def missing(model: Model) -> object:
        if fallback := getattr(model, f"_missing_{key}", None):
            return fallback()
        if isinstance(kind, (list, dict)):
            return type(kind)()
        return kind() if default is None and isinstance(kind, type) else default

    return Field(key, kind, missing, secret)


def function(key: str, takes: object) -> Any:
    """A field that holds an observer of the user's, whose argument is of the kind `takes`."""
    field = optional(key)
    _ARGUMENT_KINDS[field] = takes
    return field


def read(data: object, kind: object) -> Any:
    """Plain JSON data as `kind`."""
    return Json(dumps(data, to_wire)).read(kind)


class _DataclassFields:
    """Lets `dataclasses.asdict`, `replace` and `fields` work, without their import time."""

    def __get__(self, _: object, cls: type[Model]) -> object:
        import dataclasses

        names = [(name, cls.__annotations__.get(name, object)) for name in cls._fields]
        fields = dataclasses.make_dataclass(cls.__name__, names).__dataclass_fields__  # type: ignore[attr-defined]
        cls.__dataclass_fields__ = fields  # type: ignore[attr-defined]
        return fields


@dataclass_transform(frozen_default=True)
class Model:
    """A frozen record, compared by its fields."""

    __slots__ = ("__weakref__", "_raw", "_source")
    _fields: ClassVar[dict[str, Field]] = {}
    _source: Json | dict[str, object]
    _raw: dict[str, Any]

    def __init_subclass__(cls) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls._fields = {**cls._fields, **own}
        cls.__dataclass_fields__ = _DataclassFields()  # type: ignore[attr-defined]

    def __init__(self, *values: object, raw: dict[str, Any] | None = None, **named: object) -> None:
        fields, name = self._fields, type(self).__name__
        if len(values) > len(fields):
            raise TypeError(f"{name}() takes at most {len(fields)} positional arguments")
        named = dict(**dict(zip(fields, values, strict=False)), **named)
        if unknown := named.keys() - fields.keys():
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        self._source = {fields[key].key: value for key, value in named.items() if value is not None}
        if raw is not None:
            self._raw = raw

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Reads the JSON form, in which names are spelled as the server spells them."""
        model: Self = read(dict(data), cls)
        return model

    def to_dict(self) -> dict[str, Any]:
        """A new copy of the JSON form."""
        data: dict[str, Any] = read(self, dict)
        return data

    @property
    def raw(self) -> dict[str, Any]:
        """The JSON form, with the members that this release does not know."""
        if not hasattr(self, "_raw"):
            self._raw = self.to_dict()
        return self._raw

    def _to_wire(self) -> object:
        if isinstance(self._source, Json):
            return self._source
        wire = dict(self._source)
        for field in self._fields.values():
            value: Any = wire.get(field.key)
            if value is not None and field in _ARGUMENT_KINDS:
                wire[field.key] = observer(value, _ARGUMENT_KINDS[field])
            elif hasattr(value, "astimezone"):
                wire[field.key] = to_iso_time(value)
        return wire

    def _values(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self._fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model) or type(other) is not type(self):
            return NotImplemented
        return self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __reduce__(self) -> tuple[object, ...]:
        if isinstance(self._source, Json):
            return self.from_dict, (self.to_dict(),)
        return type(self), self._values()

    def _shown(self, name: str, value: object) -> object:
        """A method `_shown_<name>` of the model gives what is printed for a field."""
        shown = getattr(self, f"_shown_{name}", None)
        return shown() if shown else value

    def __repr__(self) -> str:
        shown = (
            f"{name}={'<hidden>' if field.secret else _shorten(self._shown(name, value))}"
            for (name, field), value in zip(self._fields.items(), self._values(), strict=True)
            if value is not None
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def _shorten(value: object) -> str:
    if isinstance(value, (str, bytes)) and len(value) > _LONGEST_SHOWN:
        return f"{value[:_LONGEST_SHOWN]!r}...({len(value)} in all)"
    return repr(value)
