"""A SIMD value for kernels. It is plain LLVM vector code, which LLVM fits to whatever registers there are.

A vector has 4, 8 or 16 lanes of float32, float64, int32 or bool (a mask). Arithmetic, bit and comparison
operators work lane by lane, and a scalar on either side is repeated. `>>` keeps the sign.
"""

import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model, type_callable

from p3d_cpu.records import LANES

Vec: TypeAlias = Any
"""For annotations: vectors exist only inside kernels."""

I32, I64 = ir.IntType(32), ir.IntType(64)
_ELEMENTS = {
    types.float32: (ir.FloatType(), "f32"),
    types.float64: (ir.DoubleType(), "f64"),
    types.int32: (I32, "i32"),
    types.boolean: (ir.IntType(1), "i1"),
}
_FLAGS = ("contract", "nsz")


class VecType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, lanes: int = LANES) -> None:
        self.element, self.lanes = element, lanes
        super().__init__(f"Vec{lanes}_{element}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(_ELEMENTS[self.element][0], self.lanes)

    @property
    def suffix(self) -> str:
        """How LLVM's intrinsics spell this type."""
        return f"v{self.lanes}{_ELEMENTS[self.element][1]}"

    def of(self, element: Any) -> "VecType":
        return VecType(element, self.lanes)


register_model(VecType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))

_FLOATS, _INTS, _MASK = VecType(types.float32), VecType(types.int32), VecType(types.boolean)


def primitive(define: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel function written in LLVM.

    `define` takes the types of the arguments, and returns the type of the result, the types to bring the
    arguments to, and `emit(builder, *values)`. A scalar that is brought to a vector type is repeated.
    """

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(define)

        def generic(self, given: Any, keywords: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in given]
            return signature(define(*kinds)[0], *kinds)

    def lower(target: Any, builder: Any, call: Any, values: Any) -> Any:
        result, wanted, emit = define(*call.args)
        arguments = zip(values, call.args, wanted, strict=True)
        made = emit(builder, *[_bring(target, builder, *each) for each in arguments])
        return target.make_tuple(builder, result, made) if isinstance(made, list) else made

    infer_global(define, types.Function(Template))
    lower_builtin(define, types.VarArg(types.Any))(lower)
    return define


def constant(values: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(I32, len(values)), list(values))


def repeat(builder: Any, value: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, I32(0))
    return builder.shuffle_vector(one, one, constant([0] * lanes))


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _bring(target: Any, builder: Any, value: Any, have: Any, want: Any) -> Any:
    if have == want:
        return value
    if isinstance(want, VecType):
        return repeat(builder, target.cast(builder, value, have, want.element), want.lanes)
    return target.cast(builder, value, have, want)


def _common(*kinds: Any) -> Any:
    """The one vector type among these, if there is one and the scalars fit it."""
    vectors = {kind for kind in kinds if isinstance(kind, VecType)}
    if len(vectors) != 1:
        return None
    (kind,) = vectors
    loses_fraction = kind.element == types.int32 and any(isinstance(each, types.Float) for each in kinds)
    return None if loses_fraction else kind


def _is_float(value: Any) -> bool:
    return not isinstance(value.type.element, ir.IntType)


def _operator(symbols: Sequence[Any], emit: Callable[..., Any], compares: bool = False) -> None:
    def typer(x: Any, y: Any) -> Any:
        kind = _common(x, y)
        return kind.of(types.boolean) if kind and compares else kind

    def lower(target: Any, builder: Any, call: Any, values: Any) -> Any:
        kind = _common(*call.args)
        return emit(
            builder, *(_bring(target, builder, *each, kind) for each in zip(values, call.args, strict=True))
        )

    for symbol in symbols:
        type_callable(symbol)(lambda context: typer)
        lower_builtin(symbol, VecType, VecType)(lower)
        for scalar in (types.Number, types.Boolean):
            lower_builtin(symbol, VecType, scalar)(lower)
            lower_builtin(symbol, scalar, VecType)(lower)


def _arithmetic(on_floats: str, on_ints: str) -> Callable[..., Any]:
    return lambda b, x, y: (
        getattr(b, on_floats)(x, y, flags=_FLAGS) if _is_float(x) else getattr(b, on_ints)(x, y)
    )


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda b, x, y: (b.fcmp_ordered if _is_float(x) else b.icmp_signed)(sign, x, y)


for _name, _on_floats, _on_ints in [
    ("add", "fadd", "add"), ("sub", "fsub", "sub"), ("mul", "fmul", "mul"), ("truediv", "fdiv", ""),
    ("and", "", "and_"), ("or", "", "or_"), ("xor", "", "xor"), ("lshift", "", "shl"), ("rshift", "", "ashr"),
]:  # fmt: skip
    _operator(
        [getattr(operator, f"__{each}{_name}__") for each in ("", "i")], _arithmetic(_on_floats, _on_ints)
    )
for _name, _sign in [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "=="), ("ne", "!=")]:
    _operator([getattr(operator, _name)], _comparison(_sign), compares=True)


@primitive
def floats(x: Any) -> Any:
    """16 float32 lanes of one scalar."""
    return _FLOATS, [_FLOATS], lambda b, x: x


@primitive
def floats8(x: Any) -> Any:
    """8 float32 lanes of one scalar."""
    kind = VecType(types.float32, 8)
    return kind, [kind], lambda b, x: x


@primitive
def ints(x: Any) -> Any:
    """16 int32 lanes of one scalar."""
    return _INTS, [_INTS], lambda b, x: x


@primitive
def iota() -> Any:
    """0, 1, ... 15."""
    return _INTS, [], lambda b: constant(range(LANES))


@primitive
def vec4(x: Any, y: Any, z: Any, w: Any) -> Any:
    """Four float32 lanes."""
    kind = VecType(types.float32, 4)

    def emit(b: Any, *values: Any) -> Any:
        result = kind.llvm(ir.Undefined)
        for k, value in enumerate(values):
            result = b.insert_element(result, value, I32(k))
        return result

    return kind, [types.float32] * 4, emit


@primitive
def lane(v: Any, k: Any) -> Any:
    return v.element, [v, types.int32], lambda b, v, k: b.extract_element(v, k)


@primitive
def where(mask: Any, x: Any, y: Any) -> Any:
    """`x` in the lanes where the mask (or one bool) is true, else `y`."""
    kind = _common(x, y)
    return kind, [mask, kind, kind], lambda b, mask, x, y: b.select(mask, x, y)


def _extreme(b: Any, sign: str, x: Any, y: Any) -> Any:
    return b.select(_comparison(sign)(b, x, y), x, y)


@primitive
def minimum(x: Any, y: Any) -> Any:
    """`y` where either is NaN."""
    return _common(x, y), [_common(x, y)] * 2, lambda b, x, y: _extreme(b, "<", x, y)


@primitive
def maximum(x: Any, y: Any) -> Any:
    """`y` where either is NaN."""
    return _common(x, y), [_common(x, y)] * 2, lambda b, x, y: _extreme(b, ">", x, y)


@primitive
def clamp(x: Any, low: Any, high: Any) -> Any:
    """NaN becomes `low`, so the result is safe to turn into an index."""
    return x, [x] * 3, lambda b, x, low, high: _extreme(b, "<", _extreme(b, ">", x, low), high)


@primitive
def fma(x: Any, y: Any, z: Any) -> Any:
    """x × y + z, rounded the same way wherever it stands, which the operators do not promise."""
    kind = _common(x, y, z)
    return (
        kind,
        [kind] * 3,
        lambda b, *values: call_llvm(b, f"llvm.fmuladd.{kind.suffix}", kind.llvm, *values),
    )


@primitive
def difference(x: Any, y: Any) -> Any:
    """x − y, never fused with a product that made either. So swapping them changes only the sign."""
    # With no flag at all, numba would add its own.
    return x, [x, x], lambda b, x, y: b.fsub(x, y, flags=("nsz",))


def _lanewise(name: str) -> Callable[..., Any]:
    return primitive(lambda v: (v, [v], lambda b, x: call_llvm(b, f"llvm.{name}.{v.suffix}", x.type, x)))


def _across(name: str) -> Callable[..., Any]:
    def define(v: Any) -> Any:
        return (
            v.element,
            [v],
            lambda b, x: call_llvm(b, f"llvm.vector.reduce.{name}.{v.suffix}", x.type.element, x),
        )

    return primitive(define)


def _conversion(element: Any, emit: Callable[..., Any]) -> Callable[..., Any]:
    return primitive(lambda v: (v.of(element), [v], lambda b, x: emit(b, x, v.of(element).llvm)))


sqrt, floor, absolute = _lanewise("sqrt"), _lanewise("floor"), _lanewise("fabs")
reverse_bits = _lanewise("bitreverse")
# Each of these takes int32 lanes to one scalar.
smallest, largest, common_bits = _across("smin"), _across("smax"), _across("and")
# `to_int` rounds towards zero, and is undefined for what int32 can't hold: `clamp` first.
to_int = _conversion(types.int32, ir.IRBuilder.fptosi)
to_float = _conversion(types.float32, lambda b, x, kind: (b.fptrunc if _is_float(x) else b.sitofp)(x, kind))
to_double = _conversion(types.float64, lambda b, x, kind: (b.fpext if _is_float(x) else b.sitofp)(x, kind))
# These two keep the bits.
as_int = _conversion(types.int32, ir.IRBuilder.bitcast)
as_float = _conversion(types.float32, ir.IRBuilder.bitcast)


def _folded(sign: str) -> Callable[..., Any]:
    def emit(b: Any, x: Any) -> Any:
        while (half := x.type.count // 2) > 0:
            x = _extreme(b, sign, *(b.shuffle_vector(x, x, constant(range(k, k + half))) for k in (0, half)))
        return b.extract_element(x, I32(0))

    return primitive(lambda v: (v.element, [v], emit))


# Each of these takes float lanes to one scalar.
least, greatest = _folded("<"), _folded(">")


bits: Callable[[Vec], int] = primitive(
    lambda mask: (types.int64, [mask], lambda b, x: b.zext(b.bitcast(x, ir.IntType(mask.lanes)), I64))
)
"""A mask as a number, with lane 0 in its lowest bit."""


@primitive
def mask_of(number: Any) -> Any:
    """The lowest 16 bits of a number as a mask."""
    return _MASK, [types.int64], lambda b, x: b.bitcast(b.trunc(x, ir.IntType(LANES)), _MASK.llvm)


@primitive
def lowest_bit(number: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""
    return types.int64, [types.int64], lambda b, x: b.cttz(x, cgutils.true_bit)


@primitive
def count_bits(number: Any) -> Any:
    return types.int64, [types.int64], lambda b, x: b.ctpop(x)


@primitive
def byte_excess(x: Any, y: Any) -> Any:
    """For each of the four bytes in each lane, how much `x` exceeds `y`, or 0."""

    def emit(b: Any, *values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 4 * x.lanes)
        as_bytes = [b.bitcast(each, kind) for each in values]
        return b.bitcast(call_llvm(b, f"llvm.usub.sat.v{kind.count}i8", kind, *as_bytes), x.llvm)

    return x, [x, x], emit


@primitive
def packed(v: Any, chosen: Any) -> Any:
    """Of eight lanes, those whose bits are set, moved to the front."""

    def emit(b: Any, x: Any, chosen: Any) -> Any:
        orders = [sorted(range(8), key=lambda k: not number >> k & 1) for number in range(256)]
        table = ir.ArrayType(ir.IntType(64), 256)(
            [int.from_bytes(bytes(each), sys.byteorder) for each in orders]
        )
        place = b.gep(cgutils.global_constant(b, "packing", table), [I32(0), chosen])
        order = b.zext(b.bitcast(b.load(place), ir.VectorType(ir.IntType(8), 8)), ir.VectorType(I32, 8))
        result = x
        # LLVM knows this for one shuffle.
        for k in range(8):
            result = b.insert_element(result, b.extract_element(x, b.extract_element(order, I32(k))), I32(k))
        return result

    return v, [v, types.int64], emit


@primitive
def inverse_sqrt(v: Any) -> Any:
    """1 / sqrt to five digits, and large but finite for 0. Newton's method beats the divider here."""

    def emit(b: Any, x: Any) -> Any:
        whole = v.of(types.int32).llvm
        guess = b.sub(whole([0x5F375A86] * v.lanes), b.lshr(b.bitcast(x, whole), whole([1] * v.lanes)))
        y, half = b.bitcast(guess, x.type), b.fmul(x, x.type([0.5] * v.lanes))
        for _ in range(2):
            error = b.fmul(b.fmul(half, y), y, flags=_FLAGS)
            y = b.fmul(y, b.fsub(x.type([1.5] * v.lanes), error, flags=_FLAGS))
        return y

    return v, [v], emit


@primitive
def mix_bytes(x: Any, y: Any, share: Any) -> Any:
    """Each of the four bytes in each int32 lane, `share` / 256 of the way from `x` to `y`, rounded."""

    def emit(b: Any, x: Any, y: Any, share: Any) -> Any:
        halves = ir.VectorType(ir.IntType(16), 2 * LANES)
        low, eight, half = (halves([n] * 2 * LANES) for n in (255, 8, 128))
        x, y = b.bitcast(x, halves), b.bitcast(y, halves)
        share = b.bitcast(b.or_(share, b.shl(share, constant([16] * LANES))), halves)

        def mixed(x: Any, y: Any) -> Any:
            return b.add(b.or_(b.shl(x, eight), half), b.mul(b.sub(y, x), share))

        even, odd = mixed(b.and_(x, low), b.and_(y, low)), mixed(b.lshr(x, eight), b.lshr(y, eight))
        return b.bitcast(b.or_(b.lshr(even, eight), b.and_(odd, b.not_(low))), _INTS.llvm)

    return _INTS, [_INTS] * 3, emit


@primitive
def mix_square(texels: Any, across: Any, down: Any) -> Any:
    """Bilinear filtering of each byte of 2×2 texels, in reading order. The low bytes of the shares are 256ths."""

    def emit(b: Any, texels: Any, *shares: Any) -> Any:
        halves = ir.VectorType(ir.IntType(16), 2 * across.lanes)
        low, eight, half, whole = (halves([n] * halves.count) for n in (255, 8, 128, 256))
        bytes_ = [b.and_(each, constant([255] * across.lanes)) for each in shares]
        x, y = (b.bitcast(b.or_(each, b.shl(each, constant([16] * across.lanes))), halves) for each in bytes_)
        both = b.lshr(b.add(b.mul(x, y), half), eight)
        weights = b.sub(b.sub(whole, x), b.sub(y, both)), b.sub(x, both), b.sub(y, both), both
        even = odd = half
        for texel, weight in zip(cgutils.unpack_tuple(b, texels), weights, strict=True):
            even = b.add(even, b.mul(b.and_(b.bitcast(texel, halves), low), weight))
            odd = b.add(odd, b.mul(b.lshr(b.bitcast(texel, halves), eight), weight))
        return b.bitcast(b.or_(b.lshr(even, eight), b.and_(odd, b.not_(low))), across.llvm)

    return across, [texels, across, down], emit


@primitive
def mix_halves(x: Any, y: Any, share: Any) -> Any:
    """Each of the two uint16 in each int32 lane, `share` / 65536 of the way from `x` to `y`, to within 1."""

    def emit(b: Any, x: Any, y: Any, share: Any) -> Any:
        halves, wide = (ir.VectorType(ir.IntType(size), 2 * LANES) for size in (16, 32))
        x, y = b.bitcast(x, halves), b.bitcast(y, halves)
        share = b.zext(b.bitcast(b.or_(share, b.shl(share, constant([16] * LANES))), halves), wide)

        def part(whole: Any) -> Any:
            return b.trunc(b.lshr(b.mul(b.zext(whole, wide), share), wide([16] * 2 * LANES)), halves)

        return b.bitcast(b.add(b.sub(x, part(x)), part(y)), _INTS.llvm)

    return _INTS, [_INTS] * 3, emit


@primitive
def transpose_quarters(a: Any, b: Any, c: Any, d: Any) -> Any:
    """Quarter j of vector k becomes quarter k of vector j: four 4×4 blocks to four rows of 16, and back."""

    def emit(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
        halves = [builder.shuffle_vector(*pair, constant(range(2 * LANES))) for pair in ((a, b), (c, d))]
        orders = [[LANES * (k // 4) + 4 * row + k % 4 for k in range(LANES)] for row in range(4)]
        return [builder.shuffle_vector(*halves, constant(order)) for order in orders]

    return types.UniTuple(a, 4), [a] * 4, emit
