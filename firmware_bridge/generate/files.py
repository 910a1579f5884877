"""Each generated file of a checkout, and what it should hold."""

from pathlib import Path

from firmware_bridge.generate import c_source, tables, vectors

PACKAGE = Path(__file__).parents[1]


def generated_files() -> dict[Path, str]:
    page = PACKAGE.parent / "docs" / "protocol.md"
    return {
        PACKAGE / "c" / "rv_messages.h": c_source.header(),
        PACKAGE / "c" / "rv_messages.c": c_source.source(),
        PACKAGE / "vectors" / "vectors.json": vectors.as_json(),
        PACKAGE / "vectors" / "rv_vectors.h": vectors.as_c_header(),
        page: tables.with_tables(page.read_text(encoding="utf-8")),
    }
