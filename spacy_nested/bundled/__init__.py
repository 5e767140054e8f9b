"""The English pipeline that ships in the package."""

from pathlib import Path

PIPELINE_PATH = Path(__file__).parent / "pipeline"
