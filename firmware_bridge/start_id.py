"""The id by which each side notices that the other has restarted."""

import secrets

from firmware_bridge.layout import U32


def new_start_id() -> int:
    return 1 + secrets.randbelow(U32.highest)  # 0 stands for nobody
