"""An XBee module and its anchors, on a pseudo-terminal. Runs until it is killed.

The anchors are 0013A200417E7D11, ...12 and so on, which hold every byte that needs escaping.
Anchor n (from 0) at power p is heard at -(50 + 4 n + 3 (4 - p)) dBm, unless the file named by
--place holds "X Y": then it follows from the distance, with noise. The file is read at each poll.
Every request goes to --log as a JSON line, with the powers that result.
"""

import argparse
import collections
import json
import math
import os
import pathlib
import random
import select
import signal
import sys
import termios
import time
import tty

FIRMWARE = {
    "802.15.4": (0x2D46, 0x2003),
    "zigbee": (0x2D46, 0x4061),
    "digimesh": (0x2D46, 0x9002),
}
LOCAL_ADDRESS = 0x0013A20040000001
FIRST_ANCHOR = 0x0013A200417E7D11
POSITIONS = [(0, 0), (10, 0), (0, 8), (10, 8), (5, 0), (5, 8)]
STRAY_LEVEL = 21  # louder than any anchor, so a test can tell if it was taken for one
SENSITIVITY = 100


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("link", help="becomes a symbolic link to the port")
    add("--log", default=os.devnull)
    add("--place", type=pathlib.Path)
    add("--api", type=int, default=1, help="0 is transparent mode")
    add("--baud", type=int, default=9600)
    add("--firmware", choices=FIRMWARE, default="802.15.4")
    add("--anchors", type=int, default=3)
    add("--powers", default="4", help="the saved PL of each anchor, repeated as needed")
    add("--local-power", type=int, default=4)
    add("--channel", type=int, default=12)
    add("--delay", type=float, default=0, help="seconds that each remote request takes")
    add("--dead", type=int, action="append", default=[], help="this anchor gives status 4")
    add("--mute", type=int, action="append", default=[], help="this one gives nothing")
    add("--faint", type=int, action="append", default=[], help="this one is unheard at PL0")
    add("--refusing", type=int, action="append", default=[], help="this one gives status 1")
    add("--late", type=int, default=0, help="every Nth poll is answered after the next request")
    add("--stray", type=int, default=0, help="every Nth poll is followed by another's frame")
    add("--noise", type=int, default=0, help="every Nth frame comes after junk, in pieces")
    add("--corrupt", type=int, default=0, help="every Nth frame has a wrong byte")
    add("--restart", type=int, default=0, help="at every Nth poll the anchor has restarted")
    add("--die", type=int, default=0, help="anchor 0 is dead from the Nth poll")
    add("--hang", type=int, default=0, help="the module is silent from the Nth poll")
    add("--unplug", type=int, default=0, help="the port goes away at the Nth poll")
    add("--beacon", type=float, default=0, help="seconds between frames that anchors send")
    return parser.parse_args()


def encode(data, escaped):
    body = len(data).to_bytes(2, "big") + data + bytes([255 - sum(data) % 256])
    if escaped:
        body = b"".join(bytes([0x7D, b ^ 0x20] if b in b"\x7e\x7d\x11\x13" else [b]) for b in body)
    return b"\x7e" + body


class Radio:
    def __init__(self, options):
        self.options = options
        self.port, self.far_end = os.openpty()
        tty.setraw(self.far_end)
        self.log = open(options.log, "w", buffering=1)
        self.random = random.Random(1)
        saved = [int(power) for power in options.powers.split(",")]
        self.saved = [saved[n % len(saved)] for n in range(options.anchors)]
        self.powers = list(self.saved)
        hardware, version = FIRMWARE[options.firmware]
        self.settings = {
            "AP": bytes([options.api]),
            "HV": hardware.to_bytes(2, "big"),
            "VR": version.to_bytes(2, "big"),
            "SH": LOCAL_ADDRESS.to_bytes(8, "big")[:4],
            "SL": LOCAL_ADDRESS.to_bytes(8, "big")[4:],
            "PL": bytes([options.local_power]),
            "CH": bytes([options.channel]),
            **{"MY": b"\0\0", "NI": b"mobile", "NT": b"\x01", "NO": b"\0", "DB": b"\0"},
            **{"AI": b"\0", "CE": b"\x01", "SM": b"\0", "AO": b"\0"},
        }
        self.input = collections.deque()
        self.counts = collections.Counter()
        self.held_back = []
        self.beacon_at = time.monotonic()

    def is_time_for(self, fault):
        self.counts[fault] += 1
        every = getattr(self.options, fault)
        return every > 0 and self.counts[fault] % every == 0

    def has_begun(self, fault):
        return 0 < getattr(self.options, fault) <= self.counts["polls"]

    def send(self, data):
        frame = bytearray(encode(data, self.options.api == 2))
        if self.is_time_for("corrupt"):
            frame[-1] ^= 0x40
        if self.is_time_for("noise"):
            junk = [b"\x7e\x00\x09\x88", b"\x7e\x7e", b"\x7d", b"\x7e\x01\x00", b"\x00\xff\x13"]
            os.write(self.port, self.random.choice(junk) + frame[:5])
            time.sleep(0.002)
            frame = frame[5:]
        os.write(self.port, frame)

    def read_byte(self):
        while not self.input:
            self.send_beacons()
            if select.select([self.port], [], [], self.options.beacon or None)[0]:
                data = os.read(self.port, 4096)
                speed = termios.tcgetattr(self.far_end)[5]
                if speed == getattr(termios, f"B{self.options.baud}"):
                    self.input.extend(data)
        return self.input.popleft()

    def read_bytes(self, count):
        data = bytearray()
        while len(data) < count:
            byte = self.read_byte()
            data.append(self.read_byte() ^ 0x20 if self.options.api == 2 and byte == 0x7D else byte)
        return bytes(data)

    def level(self, anchor):
        loss = 3 * (4 - self.powers[anchor])
        if anchor in self.options.faint and self.powers[anchor] == 0:
            return SENSITIVITY + 1
        if not self.options.place:
            return 50 + 4 * anchor + loss
        place = [float(word) for word in self.options.place.read_text().split()]
        distance = math.dist(place, POSITIONS[anchor]) + 1
        return round(40 + 30 * math.log10(distance) + loss + self.random.gauss(0, 1))

    def is_dead(self, anchor):
        return anchor in self.options.dead or (anchor == 0 and self.has_begun("die"))

    def audible_anchors(self):
        for anchor in range(self.options.anchors):
            if not self.is_dead(anchor) and anchor not in self.options.mute:
                yield anchor, (FIRST_ANCHOR + anchor).to_bytes(8, "big")

    def send_data(self, address, level):
        self.settings["DB"] = bytes([level])
        if self.options.firmware == "802.15.4":
            self.send(b"\x80" + address + bytes([level, 0]) + b"hello")
        else:
            self.send(b"\x90" + address + b"\xff\xfe\x01hello")

    def send_beacons(self):
        if self.options.beacon and time.monotonic() >= self.beacon_at:
            self.beacon_at = time.monotonic() + self.options.beacon
            for anchor, address in self.audible_anchors():
                self.send_data(address, self.level(anchor))

    def discover(self, reply):
        for anchor, address in reversed(list(self.audible_anchors())):
            name = f"A{anchor}\0".encode()
            if self.options.firmware == "802.15.4":
                self.send(reply + b"\xff\xfe" + address + bytes([self.level(anchor)]) + name)
            else:
                self.send(reply + b"\xff\xfe" + address + name + b"\xff\xfe\x01\0\xc1\x05\x10\x1e")
        if self.options.firmware == "802.15.4":
            self.send(reply)

    def answer_local(self, number, command, value):
        reply = bytes([0x88, number]) + command.encode()
        if command == "ND":
            self.discover(reply + b"\0")
        elif command not in self.settings:
            self.send(reply + b"\x02")
        elif value:
            self.settings[command] = value
            self.send(reply + b"\0")
        else:
            self.send(reply + b"\0" + self.settings[command])

    def answer_remote(self, number, address, applies, command, value):
        time.sleep(self.options.delay)
        anchor = int.from_bytes(address, "big") - FIRST_ANCHOR
        reply = bytes([0x97, number]) + address + b"\xff\xfe" + command.encode()
        flags = 0xC0 if self.options.firmware == "digimesh" else 0
        self.counts["polls"] += not value
        if self.has_begun("unplug"):
            sys.exit()
        if anchor in self.options.mute or self.has_begun("hang"):
            return
        if anchor not in range(self.options.anchors) or self.is_dead(anchor):
            return self.send(reply + bytes([flags | 4]))
        if command != "PL" or anchor in self.options.refusing:
            return self.send(reply + bytes([flags | (1 if command == "PL" else 2)]))
        if value and applies:
            self.powers[anchor] = value[-1]
        if not value and self.is_time_for("restart"):
            self.powers[anchor] = self.saved[anchor]
        level = self.level(anchor)
        if level > SENSITIVITY:
            return self.send(reply + bytes([flags | 4]))
        reply += bytes([flags]) + (b"" if value else bytes([self.powers[anchor]]))
        if not value and self.is_time_for("late"):
            return self.held_back.append(reply)
        self.settings["DB"] = bytes([level])
        self.send(reply)
        while self.held_back:  # at the worst moment: just before DB is read
            self.settings["DB"] = bytes([STRAY_LEVEL])
            self.send(self.held_back.pop())
        if not value and self.is_time_for("stray"):
            self.send_data(bytes.fromhex("0013A20040999999"), STRAY_LEVEL)

    def answer(self, data):
        is_remote = data[0] == 0x17
        command, value = (data[13:15], data[15:]) if is_remote else (data[2:4], data[4:])
        command = command.decode("latin-1")
        if is_remote and data[10:12] == b"\xff\xfe":
            self.answer_remote(data[1], data[2:10], data[12] & 2, command, value)
        elif data[0] in (0x08, 0x09) and not self.has_begun("hang"):
            self.answer_local(data[1], command, value)
        entry = {"frame": encode(data, self.options.api == 2).hex(), "id": data[1]}
        entry.update(command=command, powers=self.powers, local_power=self.settings["PL"][0])
        print(json.dumps(entry), file=self.log)

    def run_transparent(self):
        line = b""
        while True:
            line += bytes([self.read_byte()])
            if line.endswith((b"+++", b"ATCN\r")):
                os.write(self.port, b"OK\r")

    def run(self):
        os.symlink(os.ttyname(self.far_end), self.options.link)
        while self.options.api == 0:
            self.run_transparent()
        while True:
            if self.read_byte() == 0x7E:
                data = self.read_bytes(int.from_bytes(self.read_bytes(2), "big") + 1)
                if sum(data) % 256 == 255:
                    self.answer(data[:-1])


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    Radio(parse_arguments()).run()
