"""Digi's own library as the other party, for the emulator and for xbee-capture.

drive API PORT FIRMWARE   use the emulator, started with --dead 2, as a real module
check API LOG             build each logged request again and compare the bytes
write API FILE            write frames that carry RSSI, and print what they say
"""

import json
import random
import sys

from digi.xbee.devices import RemoteXBeeDevice, XBeeDevice
from digi.xbee.exception import ATCommandException
from digi.xbee.models.address import XBee16BitAddress, XBee64BitAddress
from digi.xbee.models.mode import OperatingMode
from digi.xbee.models.protocol import XBeeProtocol
from digi.xbee.packets import common, factory, raw
from digi.xbee.packets.base import XBeePacket

PROTOCOLS = {
    "802.15.4": XBeeProtocol.RAW_802_15_4,
    "zigbee": XBeeProtocol.ZIGBEE,
    "digimesh": XBeeProtocol.DIGI_MESH,
}
ANCHORS = ["0013A200417E7D11", "0013A200417E7D12", "0013A200417E7D13"]


def drive(api, port, firmware):
    device = XBeeDevice(port, 9600)
    device.open()
    try:
        assert device.operating_mode.code == api
        assert device.get_protocol() == PROTOCOLS[firmware]
        assert str(device.get_64bit_addr()) == "0013A20040000001"
        first, _, dead = (
            RemoteXBeeDevice(device, XBee64BitAddress.from_hex_string(text)) for text in ANCHORS
        )
        for power, level in (4, 50), (0, 62):
            first.set_parameter("PL", bytearray([power]), apply=True)
            assert first.get_parameter("PL") == bytes([power])
            assert device.get_parameter("DB") == bytes([level])
        try:
            dead.get_parameter("PL")
            sys.exit("a dead anchor answered")
        except ATCommandException:
            pass
        found = device.get_network().discover_device("A1")
        assert str(found.get_64bit_addr()) == ANCHORS[1]
    finally:
        device.close()


def check(api, log):
    kinds = set()
    for line in open(log):
        sent = bytearray.fromhex(json.loads(line)["frame"])
        plain = XBeePacket.unescape_data(sent) if api == 2 else sent
        packet = factory.build_frame(plain, OperatingMode.API_MODE)
        if isinstance(packet, common.RemoteATCommandPacket):
            assert str(packet.x64bit_dest_addr) in ANCHORS and packet.command == "PL"
            again = common.RemoteATCommandPacket(
                packet.frame_id,
                packet.x64bit_dest_addr,
                XBee16BitAddress.UNKNOWN_ADDRESS,
                2 if packet.parameter else 0,
                "PL",
                packet.parameter,
            )
        else:
            again = common.ATCommPacket(packet.frame_id, packet.command, packet.parameter)
        assert again.output(escaped=api == 2) == sent, line
        kinds.add((packet.command, bool(packet.parameter)))
    assert {("PL", True), ("PL", False), ("DB", False), ("ND", False)} <= kinds


def write(api, path):
    generator = random.Random(api)
    with open(path, "wb") as file:
        for level in range(1, 110):
            long = XBee64BitAddress(bytearray(b"\0\x13\xa2\0" + generator.randbytes(4)))
            short = XBee16BitAddress(bytearray([level, 0x7E]))
            data = bytearray(generator.choices(b"\x7e\x7d\x11\x13\0", k=level))
            sample = bytearray(b"\x01\x00\x01\x00\x01")
            for address, packet in (
                (long, raw.RX64Packet(long, level, 0, data)),
                (short, raw.RX16Packet(short, level, 0, data)),
                (None, common.ReceivePacket(long, short, 0, data)),
                (long, raw.RX64IOPacket(long, level, 0, sample)),
                (short, raw.RX16IOPacket(short, level, 0, sample)),
            ):
                file.write(packet.output(escaped=api == 2))
                if address is not None:
                    print(json.dumps([str(address), -level], separators=",:"))


if __name__ == "__main__":
    {"drive": drive, "check": check, "write": write}[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
