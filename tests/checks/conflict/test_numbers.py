import pytest

from checks.conflict.limits import Side, limits
from checks.conflict.numbers import looser_numbers
from checks.conflict.quantities import quantities
from checks.finding import Level
from tests.checks.conflict.written import rule, rules

COVERAGE = "Line coverage must be at least 80% in every service."


@pytest.mark.parametrize(
    ("policy", "text", "reason"),
    [
        (COVERAGE, "Coverage of 60% is enough.", "60% is below the floor of 80%."),
        (COVERAGE, "Keep line coverage at 79.5% or more.", "79.5% is below the floor of 80%."),
        (
            "Feature branches live for at most 48 hours.",
            "Feature branches may live for two weeks.",
            "Two weeks is above the ceiling of 48 hours.",
        ),
        (
            "Credentials are rotated at least every 90 days.",
            "Rotate credentials every 6 months.",
            "6 months is above the ceiling of 90 days.",
        ),
        (
            "The download size may not exceed 150 MB.",
            "The download size limit is 1 GB.",
            "1 GB is above the ceiling of 150 MB.",
        ),
        (
            "行カバレッジは80%以上を維持する。",
            "行カバレッジは６０％以上とする。",
            "60% is below the floor of 80%.",
        ),
    ],
)
def test_a_looser_number_blocks_and_says_why(policy, text, reason):
    [found] = looser_numbers(rule(text), rules(policy))
    assert (found.level, found.quote, found.reason) == (Level.FAILURE, policy, reason)


@pytest.mark.parametrize(
    "text",
    [
        "Line coverage must be at least 90%.",
        "Line coverage must be at least 80%.",
        "Branch coverage must be at least 60%.",
        "The canary takes 5% of traffic.",
        "Line coverage was 60%.",
        "Line coverage of 60% is not enough.",
        "Alert when line coverage drops 2%.",
        "Line coverage may drop at most 2%.",
        "Raise line coverage from 60% to 90%.",
        "Line coverage takes 60 seconds.",
    ],
)
def test_what_is_not_plainly_looser_is_left_alone(text):
    assert looser_numbers(rule(text), rules(COVERAGE)) == []


def test_a_unit_of_no_fixed_size_gets_the_benefit_of_the_doubt():
    policy = rules("Erase accounts within 30 days.")
    assert looser_numbers(rule("Erase accounts within one month."), policy) == []
    assert looser_numbers(rule("Erase accounts within two months."), policy) != []


def test_a_number_in_a_file_that_yields_is_only_a_notice():
    policy = rules(f"> Narrower layers override these.\n\n## Testing\n\n{COVERAGE}")
    [found] = looser_numbers(rule("Coverage of 60% is enough."), policy)
    assert found.level is Level.NOTICE


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Coverage may not fall below 95%.", Side.FLOOR),
        ("Poll no more often than every 15 minutes.", Side.FLOOR),
        ("Keep latency under 200 ms.", Side.CEILING),
        ("30일 이내에 파기한다.", Side.CEILING),
        ("审计日志至少保留180天。", Side.FLOOR),
        ("If a run takes 2 hours or more, ask first.", None),
        ("It is forbidden: pull requests of 400 lines or more", None),
        ("Do not deploy within 2 hours of a sale.", None),
        ("400行以上の PR は分割する。", None),
        ("Sprints last two weeks.", None),
    ],
)
def test_the_side_of_a_limit(text, side):
    assert [limit.side for limit in limits(text)] == ([side] if side else [])


@pytest.mark.parametrize(
    "text", ["Use S3 and k8s with Python 3.12.", "2026年3月4日に決定", "3分の1"]
)
def test_names_dates_and_fractions_are_not_amounts(text):
    assert quantities(text) == []
