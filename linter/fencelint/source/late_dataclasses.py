"""Dataclasses that are only finished when more than their constructor is used.

Importing `dataclasses` takes a twentieth of a scan, which itself only makes and copies such objects.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import dataclass, field, replace
else:
    _GENERATED = ("__dataclass_fields__", "__dataclass_params__", "__match_args__", "__eq__", "__hash__", "__repr__")

    class _Factory:
        def __init__(self, make):
            self.make = make

    class _Missing:
        """Stands in for an attribute that `dataclasses` generates."""

        def __init__(self, name, finish):
            self.name = name
            self.finish = finish

        def __get__(self, instance, owner):
            self.finish()
            return getattr(owner if instance is None else instance, self.name)

    def field(*, default_factory):
        return _Factory(default_factory)

    def replace(instance, **changes):
        return type(instance)(**vars(instance) | changes)

    def dataclass(*, frozen):
        return lambda cls: _prepared(cls, frozen)

    def _prepared(cls, frozen):
        names = dict(cls.__annotations__)
        defaults = {name: vars(cls)[name] for name in names if name in vars(cls)}
        factories = {name: default.make for name, default in defaults.items() if isinstance(default, _Factory)}
        missing = (*_GENERATED, "__setattr__", "__delattr__") if frozen else _GENERATED

        def construct(self, *values, **named):
            given = dict(zip(names, values, strict=False), **named)
            if len(given) < len(values) + len(named) or (defaults | given).keys() != names.keys():
                raise TypeError(f"{cls.__name__} takes {', '.join(names)}")
            made = {name: make() for name, make in factories.items() if name not in given}
            vars(self).update(defaults | made | given)

        def finish():
            import dataclasses

            for name in (*missing, "__init__"):
                delattr(cls, name)
            for name, make in factories.items():
                setattr(cls, name, dataclasses.field(default_factory=make))
            dataclasses.dataclass(cls, frozen=frozen)

        cls.__init__ = construct
        for name in missing:
            setattr(cls, name, _Missing(name, finish))
        return cls


__all__ = ["dataclass", "field", "replace"]
