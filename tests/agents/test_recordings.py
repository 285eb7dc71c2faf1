import pytest

from tests.conformance.compare import comparisons, recordings

CASES = [
    pytest.param(agent, case, id=f"{agent}-{case['id']}")
    for agent in ("claude", "codex")
    for case in recordings(agent)
    if any(comparisons(agent, case))
]


@pytest.mark.parametrize(("agent", "case"), CASES)
def test_the_model_agrees_with_the_real_agent(agent, case):
    assert [
        (call["subject"], call["verdict"], said) for call, said, agrees in comparisons(agent, case) if not agrees
    ] == []
