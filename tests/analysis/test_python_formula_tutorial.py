"""The code of the second tutorial, and what its page says about the results."""

import re

import pytest
from conftest import ROOT
from PIL import Image

PAGE = (ROOT / "docs" / "tutorial-formulas.md").read_text(encoding="utf-8")
