import pytest

from portcast.advice.transfers.coherence import DEVICE, HOST, Copy
from portcast.advice.transfers.link import Probes, link_of
from portcast.store.suite_records import Probe, TimedCopy

MB = 10**6


def rate(link, to, size=200 * MB):
    return 3 * size / link.seconds(Copy(to, 3, 3 * size, ""))


def test_the_h100_has_the_recorded_rates_of_each_direction(advisor):
    link = advisor.links["h100"]
    assert [rate(link, DEVICE), rate(link, HOST)] == pytest.approx([9.7e9, 14.6e9], rel=0.03)
    assert [rate(link.pinned, DEVICE), rate(link.pinned, HOST)] == pytest.approx([53e9, 47.6e9], rel=0.03)
    assert link.seconds(Copy(DEVICE, 1, 64, "")) == pytest.approx(6.9e-6, rel=0.03)
    assert (link.basis, link.slower, link.faster) == ("measured", 2, 2)  # but on another host


def test_a_copy_that_the_probe_served_from_the_cache_gets_the_rate_of_memory(advisor):
    """The probe saw 12.4 GB/s."""
    assert rate(advisor.links["h100"], DEVICE, 4 * MB) == pytest.approx(9.7e9, rel=0.03)


def test_another_card_is_bound_by_its_slot_or_by_the_host(advisor):
    assert rate(advisor.links["v100"], HOST) == pytest.approx(0.4 * 15.75e9, rel=0.01)
    assert rate(advisor.links["h200"], DEVICE) == pytest.approx(9.7e9, rel=0.03)


def test_the_users_word_overrules_the_recordings(advisor):
    link = link_of(advisor.devices["h100"], advisor.probes, efficiency=0.8)
    assert rate(link, DEVICE) == pytest.approx(0.8 * 63e9, rel=0.01)


def test_the_users_own_probe_overrules_both(advisor):
    copies = [
        TimedCopy(direction=way, host_memory="pageable", bytes=size, samples_seconds=[2e-5 + size / speed])
        for way, speed in (("to_device", 4e9), ("to_host", 3e9))
        for size in (8, MB, 1000 * MB)
    ]
    probes = Probes({"h100": Probe.model_construct(copies=copies)}, advisor.probes.shipped)
    link = link_of(advisor.devices["h100"], probes, efficiency=0.8)
    assert link.seconds(Copy(DEVICE, 1, 4 * MB, "")) == pytest.approx(2e-5 + 1e-3, rel=1e-3)
    assert (rate(link, HOST, 5000 * MB), link.slower) == pytest.approx((3e9, 1.5), rel=1e-3)


def test_pinning_is_a_hint_where_copies_rule(stencil, advise):
    assert "pinning" not in [hint.kind for hint in advise(stencil.profile(), device="h100").hints]
    stencil.touch(stencil.steps, "a", 100, read=8 * MB)
    device = advise(stencil.profile(), device="h100")
    [hint] = [hint for hint in device.hints if hint.kind == "pinning"]
    assert hint.kernel_gain == pytest.approx(47.6 / 14.6, rel=0.1)
    assert hint.speedup > 1.2 * device.speedup
