import pytest

from sslgen.claims import MOST_RANDOM_CHECKS, Verdict

pytestmark = pytest.mark.book

SOURCES = [
    *(f"he/theorem-{number}" for number in ("2a", "2b", 3, 4, 5, 7)),
    *(f"he/figure-{number}" for number in range(1, 18)),
    *("he/corollary-10", "he/equation-14", "he/table-1", "he/table-2"),
    *(f"mey/theorem-{number}" for number in range(1, 18)),
    *(f"mey/figure-{number}" for number in range(1, 6)),
    *(f"mey/section-2.1.{number}" for number in range(1, 6)),
    *("mey/conjecture-1", "mey/conjecture-2", "mey/corollary-1", "mey/equation-26"),
]


def of_kind(entries, kind):
    return [(name, e) for name, found in entries.items() for e in found if e["kind"] == kind]


def test_the_ledger_covers_both_papers(claims):
    verdicts = {claim["source"]: Verdict(claim["verdict"]) for claim in claims}
    assert [source for source in SOURCES if verdicts.get(source, "not-run") == "not-run"] == []


def test_every_check_fails_with_its_wrong_formula(entries):
    checks = of_kind(entries, "check")
    assert {name for name, _ in checks} == set(entries)
    assert [(name, c["statement"]) for name, c in checks if not c["rejects_wrong_formula"]] == []


def test_the_false_alarm_budget_covers_every_random_check(entries):
    assert 0 < sum(check["random"] for _, check in of_kind(entries, "check")) <= MOST_RANDOM_CHECKS


def test_every_solution_passes_its_self_check(entries):
    results = of_kind(entries, "self-check")
    assert {name for name, _ in results} == set(entries) - {"overview"}
    assert [name for name, result in results if not result["solved"]] == []
