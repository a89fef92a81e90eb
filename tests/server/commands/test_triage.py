import json

import pytest
from click.testing import CliRunner

from annae_server.cli import main


def annae(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_one_message_gives_one_assessment():
    assessment = json.loads(annae("triage", "소변 볼 때 따가워요").stdout)
    assert (assessment["kind"], assessment["crisis"]) == ("symptom", False)
    assert len(assessment["specialties"]) == 5
    assert assessment["specialties"][0]["name"] == "비뇨의학과"
    assert json.loads(annae("triage", "소변", "볼", "때", "따가워요").stdout) == assessment


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
def test_a_file_gives_a_line_for_each_line(tmp_path, encoding):
    file = tmp_path / "messages.txt"
    file.write_bytes(f"어금니가 시려요\r\n\r\n{'아' * 1001}\r\n숨을 안 쉬어요\r\n \r\n".encode(encoding))
    result = annae("triage", "--file", file)
    tooth, empty, long, breath = map(json.loads, result.stdout.splitlines())
    assert tooth["specialties"][0]["id"] == "dentistry"
    assert "empty" in empty["error"]
    assert "1,000" in long["error"]
    assert "119" in long["error"]
    assert breath["urgency"] == "call_119"
    assert result.exit_code == 1
    assert "line 3" in result.stderr


def test_an_empty_file_is_an_error(tmp_path):
    (file := tmp_path / "failed-export.txt").write_text("\n")
    result = annae("triage", "--file", file)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no message" in result.stderr


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--teacher-weights t.weights.h5", "--bert"),
        ("--bert name --teacher-weights typo/t.weights.h5", "no folder typo"),
    ],
)
def test_a_teacher_that_could_not_be_kept_is_refused_before_training(tmp_path, options, advice):
    (table := tmp_path / "table.csv").write_text("text,specialty\n눈이 아파요,안과\n", encoding="utf-8")
    assert advice in annae("train", table, "--out", tmp_path, *options.split()).stderr


def test_training_reads_korean_names_and_reports_bad_rows_by_number(tmp_path):
    table = tmp_path / "table.csv"
    table.write_bytes("상담 기록\n증상;진료과\n눈이 아파요;안과\n오줌이 잦아요;비뇨기과\n".encode("cp949"))
    counts = json.loads(annae("train", table, "--check").stdout)
    assert counts == {"ophthalmology": 1, "urology": 1}

    table.write_text("text,specialty\n눈이 아파요,안과\n배가 아파요,내과\n,치과\n", encoding="utf-8")
    result = annae("train", table, "--out", tmp_path)
    assert result.exit_code == 1
    assert "row 3: '내과'" in result.stderr
    assert "row 4: the message is empty" in result.stderr
