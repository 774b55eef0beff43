"""The shipped agents' weights, by name. Listing them needs no torch."""

from pathlib import Path

SHIPPED = {path.stem: path for path in sorted((Path(__file__).parent / "data").glob("*.safetensors"))}
