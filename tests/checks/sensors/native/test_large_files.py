"""Texts on which a careless pattern takes quadratic time: minutes, at this size."""

import time

import pytest

from tests.checks.sensors.native import test_claim_sources as claims
from tests.checks.sensors.native import test_traceability as traces
from tests.checks.sensors.native.records import sense


@pytest.mark.parametrize("piece", ["[", "[a](", "<!--", "<code ", "`a``"])
def test_unclosed_markup(piece):
    started = time.process_time()
    assert sense("claim-sources", claims.FILES | {claims.PATH: "a" + piece * 160_000}, claims.PATH)
    assert time.process_time() - started < 5


def test_a_long_table():
    path, started = traces.DOMAIN, time.process_time()
    table = traces.table({f"US{number}.1": "Till" for number in range(14_999)} | {"US0.2": ""})
    assert sense("traceability", traces.FILES | {path: table}, path)[-1].line == 15_003
    assert time.process_time() - started < 5
