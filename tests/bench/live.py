"""The live benchmark, on a simulated site with the default model. Exits 1 if anything is lost."""

import contextlib
import json
import pathlib
import signal
import statistics
import subprocess
import sys
import tempfile
import time

import msgpack
from live_rig import Pipeline, await_log, broker, mqtt_message, wait_until

Readings = dict[str, float]

DEVICES, ANCHORS = 10_000, 5  # each anchor reports each device once a second
BATCHES_A_SECOND, FLOOD_SECONDS = 100, 12
STALL_FROM, STALL_UNTIL = 5, 7
IDLE_RATE, IDLE_SECONDS = 10, 5
LATENCY_RATE, LATENCY_COUNT = 250, 1000
STRANGERS_A_SECOND, STRANGERS_A_STEP = 500, 50_000


def show(name: str, figure: str) -> None:
    print(f"{name:<44}{figure}", flush=True)


def prepare_site() -> list[Readings]:
    simulate = f"rssi-sim --anchors {ANCHORS}"
    subprocess.run(f"{simulate} --series 1 | regression -o model 2>log", shell=True, check=True)
    stream = msgpack.Unpacker()
    stream.feed(subprocess.check_output(f"{simulate} --seed 2 --scattered 2000", shell=True))
    scans = [record["rssi"] for record in stream if record["type"] == "scan"]
    return [scan for scan in scans if len(scan) == ANCHORS and all(scan.values())]


def sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.monotonic()))


def count_records(path: str, kind: str) -> int:
    return pathlib.Path(path).read_bytes().count(msgpack.packb("type") + msgpack.packb(kind))


def flood_batches(scans: list[Readings]) -> list[bytes]:
    messages = [
        mqtt_message(
            f"espresense/devices/tag{device}/{anchor}",
            json.dumps({"mac": f"{device:012x}", "id": f"tag{device}", "rssi": dbm, "rxAdj": 0}),
        )
        for device in range(DEVICES)
        for anchor, dbm in scans[device % len(scans)].items()
    ]
    size = len(messages) // BATCHES_A_SECOND
    return [b"".join(messages[start : start + size]) for start in range(0, len(messages), size)]


def flood(scans: list[Readings]) -> bool:
    batches, sent, memory = flood_batches(scans), DEVICES * ANCHORS * FLOOD_SECONDS, []
    with broker() as (at, sender):
        with Pipeline(f"mqtt-capture {at} | live --track --record kept model >fixes") as live:
            await_log("espresense/devices")
            start = time.monotonic()
            for second in range(FLOOD_SECONDS):
                memory.append(live.resident_megabytes())
                if second in (STALL_FROM, STALL_UNTIL):
                    number = signal.SIGSTOP if second == STALL_FROM else signal.SIGCONT
                    live.signal_stage("rssi-scan", number)
                for index, batch in enumerate(batches):
                    sleep_until(start + second + (index + 1) / BATCHES_A_SECOND)
                    sender.sendall(batch)
            seconds = time.monotonic() - start
            wait_until(lambda: count_records("kept", "packet") >= sent, 10)
            cpu = live.cpu_seconds()
            live.finish()
    received = count_records("kept", "packet")
    answered = subprocess.check_output(["rssi-info", "--list", "device", "fixes"]).count(b"\n")
    show(f"{DEVICES:,} devices at QoS 0, tracked, recorded", f"{sent / seconds:,.0f} messages/s")
    show("  sent", f"{sent:,}")
    show(f"  received, with the reader stalled {STALL_UNTIL - STALL_FROM} s", f"{received:,}")
    show("  fixes", f"{count_records('fixes', 'fix'):,} for {answered:,} devices")
    show("  CPU of all stages", f"{100 * cpu / seconds:.0f}% of a core")
    show("  resident MB, second by second", " ".join(f"{size:.0f}" for size in memory[1:]))
    return received == sent and answered == DEVICES


def strangers(scans: list[Readings]) -> None:
    """Every packet is from a new address. The stream's time runs faster than the clock."""
    anchor, dbm = next(iter(scans[0].items()))
    packet, memory = {"type": "packet", "anchor": anchor, "rssi": dbm}, []
    with Pipeline("live --track --silence 0 model >/dev/null", stdin=subprocess.PIPE) as live:
        for first in range(0, 6 * STRANGERS_A_STEP, STRANGERS_A_STEP):
            step = b"".join(
                msgpack.packb(packet | {"device": f"{n:012x}", "t": n / STRANGERS_A_SECOND})
                for n in range(first, first + STRANGERS_A_STEP)
            )
            live.stdin.write(step)
            memory.append(live.resident_megabytes())
        live.finish()
    show(f"{STRANGERS_A_SECOND} new addresses a second, tracked", "")
    show(f"  resident MB after each {STRANGERS_A_STEP:,}", " ".join(f"{m:.0f}" for m in memory))


def idle(scans: list[Readings]) -> None:
    with broker() as (at, sender):
        command = f"mqtt-capture {at} --topic 'site/+' | live --track model | mqtt-publish {at}"
        with Pipeline(command) as live:
            await_log("site/+")
            start = time.monotonic()
            for index in range((1 + IDLE_SECONDS) * IDLE_RATE):
                if index == IDLE_RATE:  # the first second is start-up
                    cpu, began = live.cpu_seconds(), time.monotonic()
                anchors = [{"mac": mac, "rssi": dbm} for mac, dbm in scans[index].items()]
                sender.sendall(mqtt_message("site/tag", json.dumps({"anchors": anchors})))
                sleep_until(start + (index + 1) / IDLE_RATE)
            share = (live.cpu_seconds() - cpu) / (time.monotonic() - began)
            live.finish()
    show(f"CPU at {IDLE_RATE} scans/s, broker to broker", f"{100 * share:.2f}% of a core")


def latency(scans: list[Readings], options: str) -> None:
    """From writing a scan to reading its fix, through every stage and pipe of live."""
    answers, milliseconds = msgpack.Unpacker(), []
    with Pipeline(f"live {options} model", subprocess.PIPE, subprocess.PIPE) as live:
        for index in range(1 + LATENCY_COUNT):
            scan = {"type": "scan", "t": index, "device": "tag", "rssi": scans[index % len(scans)]}
            data, began = msgpack.packb(scan), time.perf_counter()
            live.stdin.write(data)
            while not any(record["type"] == "fix" for record in answers):
                answers.feed(live.stdout.read(4096) or sys.exit("live gave no fix"))
            milliseconds.append(1000 * (time.perf_counter() - began))
            time.sleep(1 / LATENCY_RATE)
        live.finish()
    percentiles = statistics.quantiles(milliseconds[1:], n=100)  # the first waits for start-up
    figure = f"median {percentiles[49]:.3f} ms, p99 {percentiles[98]:.3f} ms"
    show(f"Scan to fix, live {options}", figure)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        scans = prepare_site()
        print(f"Live, on a simulated site of {ANCHORS} anchors")
        is_whole = flood(scans)
        strangers(scans)
        idle(scans)
        latency(scans, "")
        latency(scans, "--track")
    sys.exit(0 if is_whole else "messages were lost")


if __name__ == "__main__":
    main()
