"""The model file: a zip of one JSON manifest and plain numeric arrays, so loading it runs no code."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, TypeAdapter

from robot_vision.errors import InputError
from robot_vision.files import replacing

BUNDLED_MODEL = Path(__file__).with_name("bundled.rvm")
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30
_MANIFEST = "manifest.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, TokenError, MemoryError)

Built = TypeVar("Built")


@dataclass(frozen=True)
class Part:
    """One trained thing, such as the crop classifier."""

    recipe: str
    classes: tuple[str, ...]
    arrays: Mapping[str, np.ndarray]
    options: Mapping[str, Any] = field(default_factory=dict)  # preprocessing, as JSON values
    provenance: Mapping[str, Any] = field(default_factory=dict)  # what it learned from, as JSON values


class _PartEntry(BaseModel):
    recipe: str
    classes: tuple[str, ...]
    arrays: tuple[str, ...]
    options: dict[str, Any]
    provenance: dict[str, Any]


class _Header(BaseModel):
    format: Literal["robot-vision model"]
    version: int


class _Manifest(_Header):
    parts: dict[str, _PartEntry]


@dataclass(frozen=True)
class Model:
    parts: Mapping[str, Part]
    source: str = "the model"  # for messages

    def with_parts(self, **parts: Part) -> "Model":
        return Model({**self.parts, **parts}, self.source)

    def build(self, name: str, builder: Callable[[Part], Built]) -> Built:
        """Make a scorer of one part. Builders signal arrays that do not fit with the usual built-in errors."""
        if name not in self.parts:
            raise InputError(f"{self.source} has no '{name}' part; it has: {', '.join(self.parts) or 'none'}")
        try:
            return builder(self.parts[name])
        except (KeyError, ValueError, TypeError, IndexError) as error:
            raise InputError(f"{self.source}: the '{name}' part is damaged ({error})") from error

    @cached_property
    def id(self) -> int:
        """32 bits that change with any class, option or weight."""
        digest = hashlib.sha256()
        for name, part in sorted(self.parts.items()):
            digest.update(TypeAdapter(list).dump_json([name, part.recipe, part.classes, dict(part.options)]))
            for _, array in sorted(part.arrays.items()):
                digest.update(array.tobytes())
        return int.from_bytes(digest.digest()[:4], "little")


def load_model(path: Path | None = None) -> Model:
    """Read a model file, or the bundled one."""
    path = path or BUNDLED_MODEL
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
            text = archive.read(_MANIFEST)
            version = _Header.model_validate_json(text).version
            if version != FORMAT_VERSION:
                raise InputError(f"{path} has model format {version}; this release reads format {FORMAT_VERSION}")
            entries = _Manifest.model_validate_json(text).parts
            return Model({name: _read_part(archive, name, entry) for name, entry in entries.items()}, str(path))
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or is not a model file ({str(error).splitlines()[0]})") from error


def _read_part(archive: zipfile.ZipFile, name: str, entry: _PartEntry) -> Part:
    arrays = {key: np.load(io.BytesIO(archive.read(f"{name}/{key}.npy")), allow_pickle=False) for key in entry.arrays}
    for key, array in arrays.items():
        if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise ValueError(f"{name}/{key} holds something other than finite numbers")
    return Part(entry.recipe, entry.classes, arrays, entry.options, entry.provenance)


def save_model(model: Model, path: Path) -> None:
    """Write the file whole or not at all. The same model gives the same bytes."""
    entries = {
        name: _PartEntry.model_validate({**vars(part), "arrays": tuple(part.arrays)})
        for name, part in model.parts.items()
    }
    manifest = _Manifest(format="robot-vision model", version=FORMAT_VERSION, parts=entries)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest.model_dump_json(indent=1))
        for name, part in model.parts.items():
            for key, array in part.arrays.items():
                packed = io.BytesIO()
                np.save(packed, array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{name}/{key}.npy"), packed.getvalue(), zipfile.ZIP_DEFLATED)
