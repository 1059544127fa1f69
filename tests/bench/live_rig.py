"""What the live benchmark measures with: watched pipelines, a private broker and a fast sender."""

import contextlib
import ctypes
import getpass
import os
import pathlib
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator

LIBC = ctypes.CDLL(None)


def wait_until(condition: Callable[[], bool], seconds: float = 20) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


class Pipeline(subprocess.Popen[bytes]):
    """A shell command in a process group of its own."""

    def __init__(self, command: str, stdin: int | None = None, stdout: int | None = None) -> None:
        arguments = ["bash", "-o", "pipefail", "-c", command]
        super().__init__(arguments, bufsize=0, stdin=stdin, stdout=stdout, start_new_session=True)

    def __exit__(self, *details: object) -> None:
        if self.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()

    def stages(self) -> dict[int, str]:
        """The names of its processes, but for the shells."""
        found = {}
        for path in pathlib.Path("/proc").glob("[0-9]*/comm"):
            with contextlib.suppress(OSError):
                if os.getpgid(int(path.parent.name)) == self.pid:
                    found[int(path.parent.name)] = path.read_text().strip()
        return {pid: name for pid, name in found.items() if name != "bash"}

    def resident_megabytes(self) -> float:
        pages = (pathlib.Path(f"/proc/{pid}/statm").read_text().split()[1] for pid in self.stages())
        return sum(map(int, pages)) * os.sysconf("SC_PAGESIZE") / 1e6

    def cpu_seconds(self) -> float:
        clock, total = ctypes.c_int(), 0.0
        for pid in self.stages():
            if LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
                raise OSError(f"cannot read the CPU time of process {pid}")
            total += time.clock_gettime(clock.value)
        return total

    def signal_stage(self, name: str, number: int) -> None:
        (pid,) = (pid for pid, stage in self.stages().items() if stage == name)
        os.kill(pid, number)

    def finish(self) -> None:
        if self.stdin:
            self.stdin.close()
        else:
            os.killpg(self.pid, signal.SIGINT)
        if self.wait(30) != 0:
            raise SystemExit(f"the pipeline ended with status {self.returncode}")


def mqtt_packet(kind: int, body: bytes) -> bytes:
    size = len(body)  # below 16,384, which two bytes can say
    return bytes([kind, size] if size < 128 else [kind, size % 128 | 128, size // 128]) + body


def mqtt_message(topic: str, payload: str) -> bytes:
    """A PUBLISH at QoS 0. Made ahead, since no client library sends fast enough from Python."""
    return mqtt_packet(0x30, len(topic).to_bytes(2, "big") + topic.encode() + payload.encode())


@contextlib.contextmanager
def broker() -> Iterator[tuple[str, socket.socket]]:
    """Runs Mosquitto with its default limits. Yields the options that reach it, and a sender."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = [f"user {getpass.getuser()}", f"listener {port} 127.0.0.1", "allow_anonymous true"]
    settings += ["log_type information", "log_type subscribe", ""]
    pathlib.Path("broker.conf").write_text("\n".join(settings))
    pathlib.Path("broker.log").write_text("")
    with Pipeline("exec mosquitto -c broker.conf 2>>broker.log"):
        await_log(" running")
        with socket.create_connection(("127.0.0.1", port)) as sender:
            sender.sendall(mqtt_packet(0x10, b"\0\4MQTT\4\2\0\0\0\6sender"))
            sender.recv(4)
            yield f"--host 127.0.0.1 --port {port}", sender


def await_log(text: str) -> None:
    if not wait_until(lambda: text in pathlib.Path("broker.log").read_text()):
        raise SystemExit(f"the broker never logged '{text}'")
