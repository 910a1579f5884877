"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Write one JSON object a line, and nothing else.")]
ModelOption = Annotated[Path | None, typer.Option("--model", help="A model file. Default: the bundled one.")]
ConfigOption = Annotated[Path | None, typer.Option("--config", help="The settings file.")]
