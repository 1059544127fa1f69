"""Prints what an HTML page on stdin holds, as JSON, and fails if it needs any other file."""

import base64
import html.parser
import json
import sys


class Outline(html.parser.HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found = {"tags": [], "pictures": [], "tables": [], "text": ""}
        self.in_cell = False

    def handle_starttag(self, tag: str, pairs: list[tuple[str, str]]) -> None:
        attributes, tables = dict(pairs), self.found["tables"]
        self.found["tags"].append(tag)
        self.in_cell = tag in ("td", "th")
        assert "href" not in attributes
        if "src" in attributes:
            data = attributes["src"].removeprefix("data:image/png;base64,")
            assert base64.b64decode(data, validate=True).startswith(b"\x89PNG")
            self.found["pictures"].append(attributes["alt"])
        if tag == "table":
            tables.append([])
        elif tag == "tr":
            tables[-1].append([])
        elif self.in_cell:
            tables[-1][-1].append("")

    def handle_data(self, data: str) -> None:
        self.found["text"] += data
        if self.in_cell:
            self.found["tables"][-1][-1][-1] += data.strip()


outline = Outline()
outline.feed(sys.stdin.read())
print(json.dumps(outline.found))
