"""Converts structs, and makes the classes that stand for them."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from ._numbers import as_numbers
from ._plain import Codec, Plain, require_shape
from ._sources import shared_array
from ._types import Array, Place, Raw, Type, described, python_names

WIDEST_SCALAR = 8


class Struct:
    """The base of each struct's class. It is made from its fields, in order or by name."""

    __codec__: ClassVar["Fields"]

    def __init__(self, /, *values: object, **named: object) -> None:
        codec = self.__codec__
        if len(values) > len(codec.names) or named.keys() & codec.names[:len(values)]:
            raise TypeError(f"{codec.type.name}() takes one value for each of {codec.listed()}")
        given = codec.by_position(dict(zip(codec.names, values)) | named, f"{codec.type.name}()")
        for position, (name, own, field) in enumerate(codec.each()):
            vars(self)[name] = given[position] if position in given else own.decode(field.default)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in vars(self):
            raise AttributeError(f"{type(self).__name__} has no field '{name}'; it has "
                                 f"{self.__codec__.listed()}")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class Fields(Codec):
    """What all structs share."""

    def __init__(self, type: Type, codec_of: Callable[[Type], Codec]) -> None:
        super().__init__(type)
        self.names = python_names(field.name for field in type.fields)
        self.codecs = [codec_of(field.type) for field in type.fields]
        self.positions = {name: position for position, field in enumerate(type.fields)
                          for name in (field.name, self.names[position])}
        declared = "".join(f"    {field.type.name} {name}\n" for name, _, field in self.each())
        self.python_class: Any = make_class(type.name, {
            "__codec__": self, "__match_args__": tuple(self.names), "__module__": "bacon",
            "__doc__": f"The struct {type.name}, with the fields:\n\n{declared}"})

    def each(self) -> Any:
        return zip(self.names, self.codecs, self.type.fields)

    def listed(self) -> str:
        return ", ".join(self.names)

    def by_position(self, named: Mapping[Any, Any], owner: object) -> dict[int, Any]:
        for name in named:
            if name not in self.positions:
                raise TypeError(f"{owner} has no field {name!r}; it has {self.listed()}")
        return {self.positions[name]: value for name, value in named.items()}

    def fields_in(self, value: Any, place: Place) -> dict[int, Any]:
        """Only a dict or a record may leave some out."""
        if isinstance(value, Mapping):
            return self.by_position(value, place)
        if isinstance(value, (np.void, np.ndarray)) and value.dtype.names and value.ndim == 0:
            return self.by_position({name: value[name] for name in value.dtype.names}, place)
        if type(value) is tuple and len(value) == len(self.names):
            return dict(enumerate(value))
        for name in self.names:
            if not hasattr(value, name):
                raise TypeError(f"{place} takes a dict or an object with the fields "
                                f"{self.listed()}, but {described(value)} has no '{name}'")
        return {position: getattr(value, name) for position, name in enumerate(self.names)}

    def encode_each(self, value: Any, place: Place) -> tuple[Raw, ...]:
        given = self.fields_in(value, place)
        return tuple(codec.encode(given[position], place.inner(f".{name}", field.type.name))
                     if position in given else field.default
                     for position, (name, codec, field) in enumerate(self.each()))

    def decode_each(self, raws: Any) -> Struct:
        made: Struct = object.__new__(self.python_class)
        vars(made).update((name, codec.decode(raw))
                          for name, codec, raw in zip(self.names, self.codecs, raws))
        return made


def make_class(name: str, members: dict[str, object]) -> type:
    return type(name, (Struct,), members)


class Holder(Fields):
    """A struct with arrays in it."""

    def encode(self, value: Any, place: Place) -> Raw:
        return self.encode_each(value, place)

    def decode(self, raw: Raw) -> Any:
        return self.decode_each(raw)


class PlainStruct(Fields, Plain):
    codecs: list[Any]

    def __init__(self, type: Type, codec_of: Callable[[Type], Codec]) -> None:
        super().__init__(type, codec_of)
        self.dtype = self.stored = self.python_class.dtype = np.dtype({
            "names": self.names, "formats": [codec.dtype for codec in self.codecs],
            "offsets": [field.offset for field in type.fields], "itemsize": type.size})

    def encode(self, value: Any, place: Place) -> Raw:
        raw = bytearray(self.type.size)
        for field, own in zip(self.type.fields, self.encode_each(value, place)):
            raw[field.offset:field.offset + len(own)] = own
        return bytes(raw)

    def decode(self, raw: Raw) -> Any:
        return self.decode_each(raw[field.offset:field.offset + field.type.size]
                                for field in self.type.fields)

    def store(self, values: Any, rank: int, place: Place) -> Array:
        source = shared_array(values, place)
        if source is None and hasattr(values, "__array__"):
            source = np.asarray(values)
        if source is None or source.dtype == object:
            return self.store_each(values, rank, place)
        if source.dtype.names is None:
            raise TypeError(f"{place} takes an array with the fields {self.listed()}, not "
                            f"{described(source)}")
        require_shape(source.shape, rank, (), place)
        is_aligned = source.ctypes.data % min(WIDEST_SCALAR, self.type.size & -self.type.size) == 0
        if source.dtype == self.dtype and source.flags.c_contiguous and is_aligned:
            return source
        stored = self.from_bytes(self.encode({}, place) * source.size, source.shape)
        columns = self.by_position({name: source[name] for name in source.dtype.names}, place)
        for position, column in columns.items():
            name, codec = self.names[position], self.codecs[position]
            own = codec.store(column, rank, place.inner(f".{name}", codec.type.name))
            codec.copy_back(own, stored[name])
        return stored

    def store_each(self, values: Any, rank: int, place: Place) -> Array:
        """From nested lists."""
        if rank == 0:
            return self.from_bytes(self.encode(values, place.inner("", self.type.name)), ())
        if not isinstance(values, (list, tuple, np.ndarray)):
            raise TypeError(f"{place} takes an array or a list, not {described(values)}")
        rows = [self.store_each(row, rank - 1, place.inner(f"[{index}]", place.type_name))
                for index, row in enumerate(values)]
        shapes = {row.shape for row in rows} or {(0,) * (rank - 1)}
        if len(shapes) > 1:
            raise ValueError(f"{place} is given rows of different lengths")
        return self.from_bytes(b"".join(row.tobytes() for row in rows), (len(rows), *shapes.pop()))

    def from_bytes(self, raw: bytes, shape: tuple[int, ...]) -> Array:
        return np.ndarray(shape, self.dtype, bytearray(raw))

    def is_same_type(self, dtype: np.dtype[Any]) -> bool:
        given = dtype.base
        names = given.names or ()
        return (sorted(self.positions.get(name, -1) for name in names) == [*range(len(self.names))]
                and all(self.codecs[self.positions[name]].is_same_type(given[name])
                        for name in names))

    def copy_back(self, stored: Array, original: Array) -> None:
        for name in original.dtype.names or ():
            position = self.positions[name]
            self.codecs[position].copy_back(stored[self.names[position]], original[name])


class Matrix(PlainStruct):
    """Kernels keep its columns. Users see it as NumPy does, by row and then by column."""

    def __init__(self, type: Type, codec_of: Callable[[Type], Codec]) -> None:
        super().__init__(type, codec_of)
        self.order = type.fields[0].type.extent

    def shown(self, stored: Array) -> Array:
        return stored["columns"][..., :self.order].swapaxes(-1, -2)

    def store(self, values: Any, rank: int, place: Place) -> Array:
        if getattr(getattr(values, "dtype", None), "names", None):
            return super().store(values, rank, place)
        source = as_numbers(values, np.dtype(np.float32), place)
        require_shape(source.shape, rank, (self.order, self.order), place)
        columns = self.codecs[0].store(source.swapaxes(-1, -2), rank, place)
        return self.from_bytes(columns.tobytes(), source.shape[:rank])

    def is_same_type(self, dtype: np.dtype[Any]) -> bool:
        return dtype.base.newbyteorder("=") == np.float32 or super().is_same_type(dtype)

    def copy_back(self, stored: Array, original: Array) -> None:
        if original.dtype.names:
            return super().copy_back(stored, original)
        original[...] = self.shown(stored)

    def encode(self, value: Any, place: Place) -> Raw:
        if isinstance(value, Mapping):
            return super().encode(value, place)
        return self.store(value, 0, place).tobytes()

    def decode(self, raw: Raw) -> Any:
        return self.shown(self.from_bytes(raw, ())).copy()
