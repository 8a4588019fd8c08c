import os

import pytest

from rl_compress.errors import RlcError
from rl_compress.parallel import map_in_order


def test_a_killed_worker_is_reported():
    with pytest.raises(RlcError, match="worker process was killed"):
        list(map_in_order(os._exit, [1], workers=2))
