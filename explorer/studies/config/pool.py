"""The kinds of participants. This module has no heavy imports, because the command line needs it for `--help`."""

from enum import StrEnum


class Pool(StrEnum):
    """Each pool is balanced and reported separately. Only `REAL` participants count toward the quota."""

    REAL = "real"
    PILOT = "pilot"
    SIMULATED = "simulated"
