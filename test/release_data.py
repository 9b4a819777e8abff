"""The releases of oneAPI as scripts/api/releases has them."""

from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(__file__).resolve().parents[1] / "scripts/api/releases"
RELEASES = {file: yaml.safe_load(file.read_text("utf-8")) for file in sorted(FOLDER.glob("*.yaml"))}


def release_named(name: str) -> tuple[Path, dict[str, Any]]:
    return next((file, data) for file, data in RELEASES.items() if name in data["names"])


def functions_of(name: str) -> list[str]:
    """What its loader exports, without the getters and printers."""
    slots = [slot for table in release_named(name)[1]["tables"].values() for slot in table]
    own = yaml.safe_load((FOLDER.parent / "loader.yaml").read_text("utf-8"))["functions"]
    own["urDeviceGetSelected"] = None
    return [*own, *(slot.rstrip("?").removesuffix("2026") for slot in slots if slot != "reserved")]
