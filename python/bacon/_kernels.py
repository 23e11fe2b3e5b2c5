"""A compiled file, and its kernels."""

from __future__ import annotations

import functools
import inspect
import keyword
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, cast

from . import _native
from ._codecs import codec_of
from ._containers import Call
from ._errors import Error
from ._types import Place, Raw, Type, python_names

Parameter = inspect.Parameter


def python_path(name: str, type: Type, path: str) -> str:
    """Spells the way to a part of a parameter as a `Place` does."""
    for step in path.split(".")[:-1]:
        names = [field.name for field in type.fields]
        position = names.index(step)
        name += "." + python_names(names)[position]
        type = type.fields[position].type
    return name


class Kernel:
    """One kernel, which is called like a function. `help` shows its signature."""

    __module__ = "bacon"

    def __init__(self, code: bytes, plugin: _native.Plugin, number: int, name: str,
                 parameters: Type, uses: list[tuple[bool, list[str]]], result: Type | None,
                 prints: bool) -> None:
        self.__name__ = self.__qualname__ = name
        self._code = code
        self._plugin = plugin
        self._prints = prints
        self._fields = parameters.fields
        self._names = tuple(python_names(field.name for field in self._fields))
        self._codecs = [codec_of(field.type) for field in self._fields]
        self._result = result and codec_of(result)
        self._native = _native.Kernel(plugin, number, self._names)
        self._written = frozenset(python_path(own, field.type, path) for own, field, (_, paths)
                                  in zip(self._names, self._fields, uses) for path in paths)
        self._defaults = {own: codec.decode(field.default) for own, field, codec, (has_default, _)
                          in zip(self._names, self._fields, self._codecs, uses) if has_default}
        self.__doc__ = self._declaration()
        if self._written:
            self.__doc__ += f"\n\nIt writes {', '.join(sorted(self._written))}."

    def __call__(self, /, *values: object, **named: object) -> Any:
        if self._prints and sys.stdout:
            sys.stdout.flush()
        raw = self._native.call_directly(values, named)
        if raw is NotImplemented:
            raw = self._convert_and_call(values, named)
        return self._result and self._result.decode(raw)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.Signature(
            [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=field.type.name,
                       default=self._defaults.get(name, Parameter.empty))
             for name, field in zip(self._names, self._fields)],
            return_annotation=self._result and self._result.type.name,
            __validate_parameters__=False)

    def __repr__(self) -> str:
        return f"<kernel {self._declaration()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled_kernel, (self._code, _native.version, self.__name__)

    def _declaration(self) -> str:
        def shown(value: Any) -> str:
            return repr(tuple(value.tolist()) if getattr(value, "ndim", 0) else value)

        parameters = ", ".join(
            f"{field.type.name} {name}"
            + (f" = {shown(self._defaults[name])}" if name in self._defaults else "")
            for name, field in zip(self._names, self._fields))
        return f"{self._result.type.name if self._result else 'void'} {self.__name__}({parameters})"

    def _refusal(self, cause: str) -> TypeError:
        return TypeError(f"{self.__name__}(): {cause}; the kernel is\n    {self._declaration()}")

    def _bind(self, values: tuple[object, ...], named: dict[str, object]) -> dict[str, object]:
        if len(values) > len(self._names):
            raise self._refusal(f"{len(values)} arguments are too many")
        given = dict(zip(self._names, values))
        for name in named:
            if name not in self._names:
                raise self._refusal(f"no parameter is named '{name}'")
            if name in given:
                raise self._refusal(f"'{name}' is given twice")
        given |= named
        missing = [name for name in self._names if name not in given and name not in self._defaults]
        if missing:
            raise self._refusal(f"missing a value for {', '.join(map(repr, missing))}")
        return given

    def _convert_and_call(self, values: tuple[object, ...], named: dict[str, object]) -> Raw:
        given = self._bind(values, named)
        call = Call(self._plugin, self._written)
        raws = tuple(codec.encode(given[name], Place(self.__name__, name, codec.type.name, call))
                     if name in given else None for name, codec in zip(self._names, self._codecs))
        call.require_separate()
        try:
            return self._native.call_raw(raws)
        finally:  # After a fault too, an array has what the other instances wrote.
            call.copy_back()


def declared_in(type: Type | None) -> Iterator[Type]:
    if type and type.kind in ("struct", "enum"):
        yield type
    for inner in (type.element, *(field.type for field in type.fields)) if type else ():
        yield from declared_in(inner)


class Kernels:
    """A compiled file. Its attributes are its kernels, and the structs and enums that they use."""

    __module__ = "bacon"

    def __init__(self, code: bytes) -> None:
        plugin = _native.Plugin(code)
        signatures = [
            (Type.from_native(parameters), uses, result and Type.from_native(result), prints)
            for parameters, uses, result, prints in plugin.signatures()]
        names = python_names(parameters.name for parameters, *_ in signatures)
        kernels = {name: Kernel(code, plugin, number, name, *cast(Any, signature))
                   for number, (name, signature) in enumerate(zip(names, signatures))}
        types = {declared: None for parameters, _, result, _ in signatures
                 for type in (*(field.type for field in parameters.fields), result)
                 for declared in declared_in(cast(Type, type))}
        vars(self).update(kernels, __plugin__=code, __doc__="\n".join(
            kernel._declaration() for kernel in kernels.values()))
        # A user's own name hides the library's.
        for type in sorted(types, key=lambda type: (type.scope == "Bacon::", len(type.scope))):
            name_type(self, type)

    def __getattr__(self, name: str) -> Any:
        names = ", ".join(own for own in vars(self) if not own.startswith("__"))
        raise AttributeError(f"no kernel or type is named '{name}'; there are: {names}")

    def __repr__(self) -> str:
        names = (name for name, value in vars(self).items() if isinstance(value, Kernel))
        return f"<kernels {', '.join(names)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (self.__plugin__, _native.version)


def name_type(kernels: Kernels, type: Type) -> None:
    """Under its namespaces, and also by its name alone if that is free."""
    def declare(scope: Any, name: str, value: object) -> Any:
        name += "_" * keyword.iskeyword(name)
        if name not in vars(scope):
            setattr(scope, name, value)
        return vars(scope)[name]

    python_class = cast(Any, codec_of(type)).python_class
    scope: object = kernels
    for name in type.scope.removeprefix("Bacon::").split("::")[:-1]:
        scope = declare(scope, name, SimpleNamespace())
    for each in (scope, kernels):
        declare(each, type.name, python_class)


@functools.lru_cache(maxsize=16)
def unpickled(code: bytes, version: str) -> Kernels:
    """Needs no source and no compiler. It remembers, since a pool sends a kernel with each task."""
    if version != _native.version:
        raise Error(f"Bacon {version} compiled these kernels, but this is {_native.version}")
    return Kernels(code)


def unpickled_kernel(code: bytes, version: str, name: str) -> Any:
    return getattr(unpickled(code, version), name)
