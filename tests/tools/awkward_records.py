"""Random records with awkward names and numbers."""

import random
import struct

NAMES = [
    *"x t rssi type id temperature Total nan null m - 12 007 1e5 1.5 3/4 000000000101".split(),
    *"=1+1 +1 -60 @sum '=1 'tis '' #1 ``` rssi:a truth_x a,b a;b a|b {} \\x41 '\\x41 é 丹".split(),
    *["", " ", " a ", 'a"b', '"', "a\nb", "a\r\nb", "\tb", "\x1b[31m", "\x7f", "\x9b2J", " =1"],
    *["a {b", "\ufeffa", "B1", "AP 2", "kitchen", "a" * 300, "MAR1", "true", ";", ';"=1'],
]
NUMBERS = [0.0, 1.0, -1.5, 0.1 + 0.2, 1.234, 4864920.778, 1e-12, 123456789012.345, 5e-324]


def name():
    return "".join(random.choices(NAMES, k=random.choice([1, 1, 1, 2])))


def number():
    return random.choice([*NUMBERS, random.uniform(-1e3, 1e3)])


def dbm():
    return random.choice([-1, -110, -60, -0.25, -199.5, random.uniform(-100, -30)])


def some(**fields):
    return {key: value for key, value in fields.items() if random.random() < 0.6}


def place():
    position = {"x": number(), "y": number()} if random.random() < 0.7 else {}
    return position | some(z=number(), floor=random.randint(-2, 9), zone=name(), point=name())


def record(kind, anchors):
    fields = {"type": kind} | place()
    fields |= some(t=random.choice([0.5, 1773476813.250123, random.uniform(0, 2e9)]), device=name())
    recording = some(power=random.choice([-4, 0, 2.5]), series=random.randint(0, 2**40))
    if kind == "fix":
        truth = place() | recording
        fields |= some(radius=abs(number()), confidence=random.random())
        fields["status"] = random.choice(["ok", "unknown", "no-signal", "away"])
        return fields | ({"truth": truth} if truth else {})
    if kind == "packet":
        return fields | recording | {"anchor": name(), "rssi": random.choice([None, dbm()])}
    return fields | recording | {"rssi": {a: dbm() for a in anchors if random.random() < 0.4}}


def extras():
    features = struct.pack("<4f", random.random(), -0.0, 3e38, 1e-40)
    nested = {name(): [None, True, 2**64 - 1, -(2**63), 1e300, -0.0, "\0", random.randbytes(3)]}
    return some(features=features, mine=nested, bytes=b"")


def records(kind):
    """The kind is scan, packet, fix or mixed, which a table can hold, or rich, for JSON only."""
    anchors = [name() for _ in range(random.choice([1, 3, 60]))]
    kinds = ["scan", "packet", "fix"] if kind in ("mixed", "rich") else [kind]
    return [
        record(random.choice(kinds), anchors) | (extras() if kind == "rich" else {})
        for _ in range(random.choice([1, 5, 200]))
    ]
