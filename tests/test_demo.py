import pytest

from tests import demo


@pytest.mark.slow
def test_the_demo_runs_through_with_the_real_judge(capsys):
    demo.main()
    shown = " ".join(capsys.readouterr().out.split())
    assert "GitHub refuses" in shown
    assert "to_cents" in shown
