"""Runs StableHLO text on XLA's CPU back end."""

import numpy as np
import pytest

jax = pytest.importorskip("jax")


def run_in_xla(text, arguments):
    from jax._src.lib import xla_client

    device = jax.devices("cpu")[0]
    executable = device.client.compile_and_load(text, xla_client.DeviceList((device,)), xla_client.CompileOptions())
    with jax.enable_x64():
        return [np.asarray(each) for each in executable.execute([jax.device_put(np.array(x)) for x in arguments])]
