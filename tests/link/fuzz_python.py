"""A long, coverage-guided run of fuzz_pair. Needs atheris: python -m tests.link.fuzz_python -max_total_time=300"""

import sys

import atheris

with atheris.instrument_imports(include=["firmware_bridge"]):
    from tests.link.fuzz_pair import compare

atheris.Setup(sys.argv, compare)
atheris.Fuzz()
