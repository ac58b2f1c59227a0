"""Holds each file to a schema: validate.py SCHEMA FILE... A schema of "xml" asks only that they are well formed."""

import json
import sys
from pathlib import Path
from xml.dom import minidom

import jsonschema  # type: ignore[import-untyped,unused-ignore]
import yaml  # type: ignore[import-untyped,unused-ignore]


def main(schema: str, *files: str) -> None:
    for file in files:
        print(file)
        if schema == "xml":
            minidom.parse(file)
            continue
        text = Path(file).read_text(encoding="utf-8")
        # Through JSON, which turns YAML's dates back into text.
        document = json.loads(text if text.startswith("{") else json.dumps(yaml.safe_load(text), default=str))
        rules = json.loads(Path(schema).read_text(encoding="utf-8"))
        jsonschema.validate(document, rules, format_checker=jsonschema.FormatChecker())


if __name__ == "__main__":
    main(*sys.argv[1:])
