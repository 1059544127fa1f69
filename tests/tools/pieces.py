"""pieces.py SEED FILE: writes the file to a pipe in random pieces, each once the last is read."""

import array
import fcntl
import os
import random
import select
import sys
import termios


def wait_until_read() -> None:
    unread = array.array("i", [1])
    closing = select.poll()
    closing.register(1, select.POLLERR)
    while fcntl.ioctl(1, termios.FIONREAD, unread) == 0 and unread[0] > 0:
        if closing.poll(0.1):
            sys.exit("the reader has gone")


def main() -> None:
    random.seed(int(sys.argv[1]))
    with open(sys.argv[2], "rb") as file:
        large = max(os.fstat(file.fileno()).st_size // 8, 1)
        while piece := file.read(random.randint(1, random.choice([2, 40, 300, large]))):
            os.write(1, piece)
            wait_until_read()


if __name__ == "__main__":
    main()
