import json
import os
import shlex

import pytest

from bot.programs.commands import run_aidlc_command, run_command
from checks.sensors.hit import CouldNotRun, Hit


def test_paths_are_arguments_of_one_run_and_never_shell_text(tmp_path):
    paths = ["a b.py", "$(touch made)", "*", "-n", "größe\n.py"]
    found = run_command("""printf '%s|' "$@" >> seen""", tmp_path, paths, 60)
    assert found == {path: [] for path in paths}
    assert (tmp_path / "seen").read_text() == "a b.py|$(touch made)|*|./-n|größe\n.py|"
    assert not (tmp_path / "made").exists()


def test_no_paths_run_nothing(tmp_path):
    assert run_command("touch ran", tmp_path, [], 60) == {}
    assert not (tmp_path / "ran").exists()


def test_located_lines_become_hits_in_the_given_files(tmp_path):
    command = """
        echo "a:b.py:3: one"; echo "./-c.py:4:7: two: 2"; echo "other.py:1: no"
        echo "$PWD/a:b.py:0: three" >&2; exit 1
    """
    assert run_command(command, tmp_path, ["a:b.py", "-c.py", "clean.py"], 60) == {
        "a:b.py": [Hit(3, "one"), Hit(1, "three")],
        "-c.py": [Hit(4, "two: 2")],
        "clean.py": [],
    }


def test_a_failure_with_no_location_quotes_the_end_on_the_first_file(tmp_path):
    found = run_command(r"seq 5000; printf 'bad \377'; exit 1", tmp_path, ["a", "b"], 60)
    (hit,) = found["a"]
    assert hit.message.endswith("5000\nbad \ufffd")
    assert len(hit.message) <= 1000
    assert found["b"] == []


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("echo a:1: x; exit 2", "status 2"),
        ("no-such-program", "status 127"),
        ("kill -9 $$", "signal 9"),
        ("yes", "printed over"),
        ("true\0", "could not be started"),
    ],
)
def test_any_other_ending_could_not_run(tmp_path, command, said):
    found = run_command(command, tmp_path, ["a", "b"], 60)
    assert [type(reading) for reading in found.values()] == [CouldNotRun] * 2
    assert said in str(found["b"])


@pytest.mark.parametrize(("ending", "timeout"), [("wait", 0.5), ("exit 0", 60)])
def test_no_child_outlives_the_command(tmp_path, ending, timeout):
    os.mkfifo(tmp_path / "held")
    reader = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    command = f"exec > held; (sleep 20; echo alive) & {ending}"
    found = run_command(command, tmp_path, ["a"], timeout)
    os.set_blocking(reader, True)
    with os.fdopen(reader) as held:
        assert held.read() == ""
    assert ("did not finish in 0.5 s" in str(found["a"])) == (ending == "wait")


def test_the_command_gets_no_credentials(tmp_path, monkeypatch):
    for name in ("GH_TOKEN", "PRIVATE_KEY", "WEBHOOK_SECRET", "OTHER"):
        monkeypatch.setenv(name, name)
    command = 'echo "$GH_TOKEN$PRIVATE_KEY$WEBHOOK_SECRET$OTHER"; exit 1'
    assert run_command(command, tmp_path, ["a"], 60) == {"a": [Hit(1, "OTHER")]}


def test_aidlc_commands_run_once_for_each_file_with_its_stage(root, write):
    write({"sensor.sh": """printf '%s|' "$@" >> seen; echo '{"pass": true}'"""})
    found = run_aidlc_command("sh sensor.sh\n", root, {"a b.md": "one", "$c.md": "two"}, 60)
    assert found == {"a b.md": [], "$c.md": []}
    assert (root / "seen").read_text() == (
        f"--stage|one|--output-path|{root}/a b.md|--stage|two|--output-path|{root}/$c.md|"
    )


def answer(folder, output, status=0):
    command = shlex.join(["sh", "-c", f"echo {shlex.quote(output)}; exit {status}"])
    return run_aidlc_command(command, folder, {"a.md": "design"}, 60)["a.md"]


@pytest.mark.parametrize(
    ("details", "hits"),
    [
        ({"findings_count": 3}, [Hit(1, "The sensor failed. Findings: 3.")]),
        ({"reason": "No table.", "findings": []}, [Hit(1, "No table.")]),
        ({"findings": ["one", {"id": "R1", "line": 4}]}, [Hit(1, "one"), Hit(4, '{"id": "R1"}')]),
        (
            {"violations": [{"line": "x", "message": "m"}, {"severity": "warning"}]},
            [Hit(1, "m")],
        ),
    ],
)
def test_aidlc_failures_keep_their_details(tmp_path, details, hits):
    assert answer(tmp_path, json.dumps({"pass": False, **details})) == hits


@pytest.mark.parametrize(
    ("output", "status"),
    [("", 127), ("", 0), ("ok", 0), ("[]", 0), ('{"pass": "true"}', 0), ('{"pass": true}', 1)],
)
def test_what_aidlc_would_log_as_passed_could_not_run(tmp_path, output, status):
    assert isinstance(answer(tmp_path, output, status), CouldNotRun)
