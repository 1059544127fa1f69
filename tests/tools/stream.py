"""Converts between JSON lines and MessagePack, and holds a stream to the schemas."""

import json
import pathlib
import struct
import sys

import msgpack


def to_json(value, key=None):
    if isinstance(value, bytes):
        if key == "features":
            return list(struct.unpack(f"<{len(value) // 4}f", value))
        return {"bin": value.hex()}
    if isinstance(value, dict):
        return {name: to_json(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    return value


def from_json(pairs):
    return bytes.fromhex(pairs["bin"]) if list(pairs) == ["bin"] else pairs


def read_records(data):
    unpacker = msgpack.Unpacker(max_buffer_size=len(data) + 1)
    unpacker.feed(data)
    end = 0
    for record in unpacker:
        end = unpacker.tell()
        yield record
    if end != len(data):
        sys.exit("the last record is torn")


def conform(records, folder):
    import jsonschema

    types = [record["type"] for record in records]
    if types[:1] != ["head"] or types[-1] != "end" or {"head", "end"} & set(types[1:-1]):
        sys.exit("wanted one head first and one end last")
    validators = {}
    for record in records:
        name = record["type"]
        if name not in validators:
            schema = json.loads((folder / f"{name}.json").read_text())
            validators[name] = jsonschema.Draft202012Validator(schema)
        validators[name].validate(to_json(record))


def main():
    for path in sys.argv[3:]:
        print(path)
        conform(list(read_records(pathlib.Path(path).read_bytes())), pathlib.Path(sys.argv[2]))
    if sys.argv[3:]:
        return
    data = sys.stdin.buffer.read()
    if sys.argv[1] == "pack":
        for line in filter(bytes.strip, data.splitlines()):
            sys.stdout.buffer.write(msgpack.packb(json.loads(line, object_hook=from_json)))
    elif sys.argv[1] == "unpack":
        for record in read_records(data):
            print(json.dumps(to_json(record)))
    else:
        conform(list(read_records(data)), pathlib.Path(sys.argv[2]))


if __name__ == "__main__":
    main()
