from types import SimpleNamespace

import pytest

from dashboard.monitor.clock import Clock
from dashboard.monitor.monitor import Setup
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.sources.files.replay import ReplaySource
from dashboard.store.results import CollectorStatus
from tests.support.databases import empty_store
from tests.support.playback import observations
from tests.support.stores import collecting


@pytest.mark.parametrize("probe", [True, False])
async def test_sources_are_asked_for_looks_only_with_the_probe_on(probe):
    items, evaluations = observations("healthy-running"), []
    source = ReplaySource(items)
    source.steer = evaluations.append
    clock = Clock(SimpleNamespace(now=items[-1].at, complete=True))
    with empty_store() as store:
        async with collecting(store, Setup([source], DiagnosisSettings(), CollectorStatus(probe=probe), clock)):
            assert bool(evaluations[-1].probes) == probe
