"""Compiles the translations into the wheel. pyproject.toml holds everything else."""

import runpy
from pathlib import Path

from setuptools import setup

runpy.run_path(str(Path(__file__).parent / "config/catalogues.py"))["compile_stale"]()
setup()
