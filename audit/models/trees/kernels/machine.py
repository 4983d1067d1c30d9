"""How kernels are compiled, and the few instructions that numba has no word for.

They are written in LLVM's portable form, which falls back on narrower vectors where it must.
"""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])
LANES = 16
STRIP = 128  # rows that a sweep takes at once
_instruction: Callable[[Callable[..., Any]], Callable[..., int]] = intrinsic

# Compiled code allocates nothing: its caller hands it room. That halves the time to compile it.
_compiled: Callable[..., Any] = partial(
    cast(Any, njit), _nrt=False, no_cfunc_wrapper=True, error_model="numpy"
)
_HERE = Path(__file__).parent
_SOURCES = [_HERE.parent / "ensemble.py", *sorted(_HERE.glob("*.py"))]
_VERSION = sha256(b"".join(path.read_bytes() for path in _SOURCES if path.is_file())).hexdigest()[:8]


def kernel(function: F) -> F:
    """Compiled at its first call, and kept beside the package or else in the user's cache folder."""
    # numba files a kernel under its name, and would not notice a change to a helper in another file.
    function.__qualname__ += f"_{_VERSION}"
    try:
        return cast(F, _compiled(nogil=True, cache=True)(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(F, _compiled(nogil=True)(function))


def inlined(function: F) -> F:
    """For a kernel's helper."""
    return cast(F, _compiled(forceinline=True, no_cpython_wrapper=True)(function))


def _lanes_at(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int = LANES) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())


def _in_every_lane(builder: Any, value: Any, lanes: int = LANES) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None))


def _at_most(builder: Any, place: Any, shift: Any, limit: Any) -> Any:
    values = builder.load(place, align=1)
    shifts, limits = (_in_every_lane(builder, value, values.type.count) for value in (shift, limit))
    return builder.icmp_unsigned("<=", builder.add(values, shifts), limits)


def _strip(context: Any, builder: Any, kind: Any, array: Any, number: Any) -> Any:
    return _lanes_at(context, builder, kind, array, builder.mul(number, number.type(STRIP)), STRIP)


@_instruction
def lanes_at_most(_: Any, codes: Any, start: Any, shift: Any, limit: Any) -> Any:
    """Bit i says whether `codes.flat[start + i] + shift <= limit`, in wrapping 32-bit arithmetic."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = _lanes_at(context, builder, signature.args[0], *arguments[:2])
        below = _at_most(builder, place, *arguments[2:])
        return builder.zext(builder.bitcast(below, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(codes, types.intp, types.uint32, types.uint32), build


@_instruction
def add_to_lanes(_: Any, totals: Any, start: Any, mask: Any, amount: Any) -> Any:
    """Add `amount` to `totals.flat[start + i]` for each of the low bits i that is set in `mask`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = _lanes_at(context, builder, signature.args[0], *arguments[:2])
        chosen = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), LANES))
        before = builder.load(place, align=8)
        after = builder.fadd(before, _in_every_lane(builder, arguments[3]))
        builder.store(builder.select(chosen, after, before), place, align=8)
        return context.get_dummy_value()

    return types.none(totals, types.intp, types.uint16, types.float64), build


@_instruction
def route(_: Any, room: Any, to: Any, codes: Any, feature: Any, shift: Any, limit: Any) -> Any:
    """`room[to]` is 255 where `codes[feature] + shift <= limit`, in wrapping 16-bit arithmetic, or else 0."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = _strip(context, builder, signature.args[0], *arguments[:2])
        below = _at_most(
            builder, _strip(context, builder, signature.args[2], *arguments[2:4]), *arguments[4:]
        )
        builder.store(builder.sext(below, place.type.pointee), place, align=1)
        return context.get_dummy_value()

    return types.none(room, types.intp, codes, types.intp, types.uint16, types.uint16), build


@_instruction
def blend(_: Any, room: Any, to: Any, way: Any, left: Any, right: Any) -> Any:
    """`room[to]` is `room[left]` where `room[way]` is 255, and `room[right]` where it is 0."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place, *sources = (
            _strip(context, builder, signature.args[0], arguments[0], n) for n in arguments[1:]
        )
        ways, lefts, rights = (builder.load(source, align=1) for source in sources)
        # Not a select: LLVM would carry its 128 conditions from branch to branch one by one.
        builder.store(builder.xor(rights, builder.and_(builder.xor(lefts, rights), ways)), place, align=1)
        return context.get_dummy_value()

    return types.none(room, *[types.intp] * 4), build


@_instruction
def unequal(_: Any, room: Any, first: Any, second: Any, start: Any) -> Any:
    """Bit i says whether `room[first, start + i] != room[second, start + i]`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, *strips, offset = arguments
        starts = (builder.add(builder.mul(strip, strip.type(STRIP)), offset) for strip in strips)
        places = (_lanes_at(context, builder, signature.args[0], array, at, 64) for at in starts)
        different = builder.icmp_unsigned("!=", *(builder.load(place, align=1) for place in places))
        return builder.bitcast(different, ir.IntType(64))

    return types.int64(room, *[types.intp] * 3), build


@_instruction
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@_instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    defined = ir.IntType(1)(0)
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.cttz(arguments[0], defined)
