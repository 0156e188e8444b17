"""The machine code of the thread pool, a few hundred bytes that every native kernel carries.

Workers run `serve` and no Python, so they never ask for the GIL. They sleep on CPython's own locks,
which every platform has. Each has a seat, whose state moves like this:

    AWAKE   -> ASLEEP    the worker has lingered in vain, and waits for its wake lock
    either  -> a job     `launch` offers one, and frees the wake lock of a sleeper
    a job   -> AWAKE     `launch` is done before the worker came, and takes the offer back
    a job   -> WORKING   the worker accepts
    WORKING -> AWAITED   `launch` has lingered in vain, and waits for the done lock
    either  -> AWAKE     the worker finds no more groups, and frees the done lock if awaited
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from llvmlite import ir
from numba.core import cgutils

from syclten._core.native_layout import (
    ACQUIRE,
    ASLEEP,
    AWAITED,
    AWAKE,
    DONE_LOCK,
    IN_USE,
    ITS_POOL,
    LOCAL_MEMORY,
    RELEASE,
    SEAT_WORDS,
    STATE,
    THREADS,
    WAKE_LOCK,
    WORK,
    WORKING,
)
from syclten._device.dialect.native_codegen import IS_X86

VOID, INT, WORD = ir.VoidType(), ir.IntType(32), ir.IntType(64)
BYTES = ir.IntType(8).as_pointer()
WORK_TYPE = ir.FunctionType(WORD, [WORD, WORD])

# Some 50 µs, about what it costs to sleep and be woken. A call's next launch comes sooner.
LINGER_TURNS = 2000


def define_launch(module: ir.Module, work: ir.Function) -> None:
    """`launch(job, local_memory, pool)` does a job, and returns how many groups this thread took.

    It works alone if the job is for one thread, or another job has the pool.
    """
    function = ir.Function(module, ir.FunctionType(WORD, [WORD] * 3), "launch")
    builder, (job, local_memory, pool) = ir.IRBuilder(function.append_basic_block()), function.args
    threads, in_use = builder.load(word_at(builder, job, THREADS)), word_at(builder, pool, IN_USE)
    with builder.if_then(builder.icmp_signed("==", threads, WORD(1))):
        builder.ret(builder.call(work, [job, local_memory]))
    with builder.if_then(builder.not_(_replace(builder, in_use, WORD(0), WORD(1)))):
        builder.ret(builder.call(work, [job, local_memory]))

    builder.store(builder.ptrtoint(work, WORD), word_at(builder, job, WORK))
    with cgutils.for_range(builder, threads, start=WORD(1)) as loop:
        seat = _Seat.numbered(builder, pool, loop.index)
        with builder.if_then(seat.set_from(ASLEEP, to=job)):
            seat.release(WAKE_LOCK)

    taken = builder.call(work, [job, local_memory])

    with cgutils.for_range(builder, threads, start=WORD(1)) as loop:
        seat = _Seat.numbered(builder, pool, loop.index)
        with builder.if_then(builder.not_(seat.moves(job, WORD(AWAKE)))):
            seat.linger(lambda state: builder.icmp_unsigned("!=", state, WORD(WORKING)))
            with builder.if_then(seat.moves(WORD(WORKING), WORD(AWAITED))):
                seat.acquire(DONE_LOCK)
    builder.store_atomic(WORD(0), in_use, "release", 8)
    builder.ret(taken)


def define_serve(module: ir.Module) -> None:
    """`serve(seat)` is a worker's whole life."""
    function = ir.Function(module, ir.FunctionType(VOID, [WORD]), "serve")
    builder, (address,) = ir.IRBuilder(function.append_basic_block()), function.args
    seat = _Seat(builder, builder.load(word_at(builder, address, ITS_POOL)), address)
    local_memory = seat.word(LOCAL_MEMORY)

    def is_job(state: ir.Value) -> ir.Value:
        return builder.icmp_unsigned(">", state, WORD(AWAITED))

    with forever(builder):
        seat.linger(is_job)
        with builder.if_then(seat.moves(WORD(AWAKE), WORD(ASLEEP))):
            seat.acquire(WAKE_LOCK)
        job = seat.look()
        with builder.if_then(is_job(job)), builder.if_then(seat.moves(job, WORD(WORKING))):
            _call(builder, word_at(builder, job, WORK), WORD, job, local_memory)
            with builder.if_then(seat.set_from(AWAITED, to=WORD(AWAKE))):
                seat.release(DONE_LOCK)


class _Seat:
    def __init__(self, builder: ir.IRBuilder, pool: ir.Value, address: ir.Value) -> None:
        self.builder, self.pool, self.address = builder, pool, address
        self.state = word_at(builder, address, STATE)

    @classmethod
    def numbered(cls, builder: ir.IRBuilder, pool: ir.Value, number: ir.Value) -> "_Seat":
        return cls(builder, pool, builder.add(pool, builder.mul(number, WORD(8 * SEAT_WORDS))))

    def look(self) -> ir.Value:
        return self.builder.load_atomic(self.state, "monotonic", 8)

    def moves(self, old: ir.Value, new: ir.Value) -> ir.Value:
        return _replace(self.builder, self.state, old, new)

    def set_from(self, state: int, to: ir.Value) -> ir.Value:
        """Set the state, whatever it is, and say whether it was `state`."""
        old = self.builder.atomic_rmw("xchg", self.state, to, "seq_cst")
        return self.builder.icmp_unsigned("==", old, WORD(state))

    def linger(self, is_over: Callable[[ir.Value], ir.Value]) -> None:
        builder = self.builder
        with cgutils.for_range(builder, WORD(LINGER_TURNS)) as loop:
            with builder.if_then(is_over(self.look())):
                loop.do_break()
            # x86's PAUSE, or Arm's ISB, which unlike its YIELD takes about as long.
            name, operands = ("x86.sse2.pause", []) if IS_X86 else ("aarch64.isb", [INT(15)])
            signature = ir.FunctionType(VOID, [INT] * len(operands))
            pause = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
            builder.call(pause, operands)

    def acquire(self, lock: int) -> None:
        waits = INT(1)
        _call(self.builder, word_at(self.builder, self.pool, ACQUIRE), INT, self.word(lock), waits)

    def release(self, lock: int) -> None:
        _call(self.builder, word_at(self.builder, self.pool, RELEASE), VOID, self.word(lock))

    def word(self, position: int) -> ir.Value:
        return self.builder.load(word_at(self.builder, self.address, position))


def word_at(builder: ir.IRBuilder, address: ir.Value, position: int) -> ir.Value:
    return builder.gep(builder.inttoptr(address, WORD.as_pointer()), [WORD(position)])


@contextmanager
def forever(builder: ir.IRBuilder) -> Iterator[None]:
    top = builder.append_basic_block()
    builder.branch(top)
    builder.position_at_end(top)
    yield
    builder.branch(top)


def _replace(builder: ir.IRBuilder, word: ir.Value, old: ir.Value, new: ir.Value) -> ir.Value:
    """Whether the word held `old`, and so now holds `new`."""
    return builder.extract_value(builder.cmpxchg(word, old, new, "seq_cst"), 1)


def _call(builder: ir.IRBuilder, word: ir.Value, result: ir.Type, *arguments: ir.Value) -> None:
    """Call the function whose address the word holds."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    builder.call(builder.inttoptr(builder.load(word), signature.as_pointer()), arguments)
