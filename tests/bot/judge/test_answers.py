from bot.judge.answers import Answers


def test_an_answer_outlives_the_process_but_its_question_is_not_stored(tmp_path):
    Answers(tmp_path / "answers").recall(["v1", "a private rule"], lambda: b"first")
    again = Answers(tmp_path / "answers")
    assert again.recall(["v1", "a private rule"], lambda: b"second") == b"first"
    assert again.recall(["v2", "a private rule"], lambda: b"second") == b"second"
    assert not any(b"private" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_broken_file_costs_only_time(tmp_path, caplog):
    (tmp_path / "answers").write_bytes(b"not a database" * 100)
    answers = Answers(tmp_path / "answers")
    assert answers.recall(["question"], lambda: b"first") == b"first"
    assert answers.recall(["question"], lambda: b"second") == b"first"
    assert caplog.text.count("Deleting it is safe") == 1
