"""Runs an optimised PTX kernel of integer arithmetic and barriers, in an order that the test picks.

Memory is sequentially consistent, so this finds mistakes of logic and none of fences.
"""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

BARRIER_MEMORY = 0x7_0000_1000  # What the driver gives a cooperative launch.

Triple = tuple[int, int, int]

OPERATIONS: dict[str, Callable[..., int]] = {
    "mov": int,
    "cvt": int,
    "cvta": int,
    "add": operator.add,
    "addc": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mad": lambda a, b, c: a * b + c,
    "rem": operator.mod,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "neg": operator.neg,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "selp": lambda a, b, test: a if test else b,
    "bfi": lambda a, b, at, size: b & ~((1 << size) - 1 << at) | (a & (1 << size) - 1) << at,
}


class StuckError(Exception):
    pass


@dataclass
class Instruction:
    guard: str
    opcode: list[str]
    operands: list[str]


@dataclass
class Item:
    group: int
    index: int
    registers: dict[str, int]
    next: int = 0
    at_barrier: bool = False
    has_ended: bool = False
    last_poll: tuple[int, int] | None = None  # An address and its value.
    is_spinning: bool = False


def read_kernel(ptx: str, name: str) -> tuple[list[Instruction], dict[str, list[int]]]:
    """The instructions, and the places of each label. Inner blocks may repeat a label."""
    text = re.sub(r"//.*|\.loc\s.*", "", ptx[ptx.index(f".entry {name}(") :])
    body = re.split(r"\.entry|\.func|\.file|\.section", text[text.index("{") :])[0]
    instructions: list[Instruction] = []
    labels: dict[str, list[int]] = {}
    for label, statement in re.findall(r"([$\w]+):|([@.\w][^;]*);", body):
        if label:
            labels.setdefault(label, []).append(len(instructions))
        elif not statement.startswith("."):
            words = re.findall(r"\[.*?\]|\{.*?\}|[^\s,]+", statement)
            guard = words.pop(0)[1:] if statement.startswith("@") else ""
            instructions.append(Instruction(guard, words[0].split("."), words[1:]))
    return instructions, labels


def positions(name: str, sizes: Triple, index: int) -> dict[str, int]:
    place = (index % sizes[0], index // sizes[0] % sizes[1], index // (sizes[0] * sizes[1]))
    return {f"%{name}.{axis}": value for axis, value in zip("xyz", place, strict=True)} | {
        f"%n{name}.{axis}": value for axis, value in zip("xyz", sizes, strict=True)
    }


@dataclass
class Launch:
    ptx: str
    name: str
    grid: Triple
    block: Triple
    arguments: Sequence[int]
    memory: dict[int, int] = field(default_factory=dict)
    atomics: int = 0

    def __post_init__(self) -> None:
        self.instructions, self.labels = read_kernel(self.ptx, self.name)
        driver = {"%envreg1": BARRIER_MEMORY >> 32, "%envreg2": BARRIER_MEMORY % 2**32}
        self.shared: dict[int, dict[int, int]] = {}
        self.items = [
            Item(g, i, driver | positions("ctaid", self.grid, g) | positions("tid", self.block, i))
            for g in range(self.grid[0] * self.grid[1] * self.grid[2])
            for i in range(self.block[0] * self.block[1] * self.block[2])
        ]

    def run(self, rank: Callable[[Item], tuple[int, int]]) -> None:
        """Always goes on with the first item by rank that can get further."""
        order = sorted(self.items, key=rank)
        while item := next(filter(self.can_run, order), None):
            item.is_spinning = False
            while self.can_run(item):
                self.step(item)
        if not all(item.has_ended for item in order):
            raise StuckError

    def can_run(self, item: Item) -> bool:
        if item.is_spinning and item.last_poll:
            return self.memory.get(item.last_poll[0], 0) != item.last_poll[1]
        return not item.at_barrier and not item.has_ended

    def value(self, item: Item, operand: str) -> int:
        if operand.startswith("["):
            return sum(self.value(item, part) for part in operand[1:-1].split("+"))
        if operand.startswith("{"):
            low, high = (self.value(item, part.strip()) for part in operand[1:-1].split(","))
            return high << 32 | low
        # An unset register, and the one symbol for shared memory, are 0.
        return int(operand, 0) if operand[0] in "-0123456789" else item.registers.get(operand, 0)

    def step(self, item: Item) -> None:
        now = self.instructions[item.next]
        item.next += 1
        kind = now.opcode[0]
        if now.guard and bool(self.value(item, now.guard.lstrip("!"))) == (now.guard[0] == "!"):
            return
        if kind == "bra":
            item.next = min(self.labels[now.operands[0]], key=lambda at: abs(at - item.next))
        elif kind in ("bar", "barrier"):
            item.at_barrier = True
            group = [other for other in self.items if other.group == item.group]
            if all(other.at_barrier or other.has_ended for other in group):
                for other in group:
                    other.at_barrier = False
        elif kind in ("ld", "st", "atom"):
            self.access(item, now)
        elif kind == "ret":
            item.has_ended = True
        elif kind != "membar":
            self.compute(item, now)

    def access(self, item: Item, now: Instruction) -> None:
        target, source = now.operands[:2]
        memory = self.shared.setdefault(item.group, {}) if "shared" in now.opcode else self.memory
        if "param" in now.opcode:
            index = int(source[source.rindex("_") + 1 : -1])
            item.registers[target] = self.arguments[index] % 2 ** int(now.opcode[-1][1:])
        elif now.opcode[0] == "st":
            memory[self.value(item, target)] = self.value(item, source) % 2**32
        else:
            address = self.value(item, source)
            item.registers[target] = found = memory.get(address, 0)
            if now.opcode[0] == "atom":
                memory[address] = (found + self.value(item, now.operands[2])) % 2**32
                item.last_poll = None
                self.atomics += 1
            elif "volatile" in now.opcode or "acquire" in now.opcode:
                item.is_spinning = item.last_poll == (address, found)
                item.last_poll = (address, found)
                item.next -= item.is_spinning

    def compute(self, item: Item, now: Instruction) -> None:
        types = [part for part in now.opcode if re.fullmatch(r"[bsu]\d+|pred", part)]
        bits = [1 if name == "pred" else int(name[1:]) for name in types]
        values = [self.value(item, operand) for operand in now.operands[1:]]
        if "wide" not in now.opcode:
            values = [value % 2 ** bits[-1] for value in values]
        if types[-1][0] == "s":
            values = [value - (value >> bits[-1] - 1 == 1) * 2 ** bits[-1] for value in values]
        if now.opcode[0] == "setp":
            result = int(getattr(operator, now.opcode[1])(*values))
        else:
            result = OPERATIONS[now.opcode[0]](*values)
        item.registers[now.operands[0]] = result % 2 ** (bits[0] * (1 + ("wide" in now.opcode)))
