import csv
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

from audit import InputError
from audit.letters import write_letters
from audit.letters.tables import write_table
from audit.render import PdfUnavailable
from audit.render.names import file_stems
from tests.helpers import cli, fitted, table


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_case_gets_the_same_letter_alone_in_a_batch_and_in_the_audit(saved, holdout, tmp_path, pango):
    alone = write_letters(saved, holdout[3:4], tmp_path / "alone").folder
    among = write_letters(saved, holdout[:12][::-1], tmp_path / "among").folder
    assert files(alone)["h3.pdf"] == files(among)["h3.pdf"]
    assert files(alone)["h3.html"] == files(among)["h3.html"] == (saved / "customer/h3.html").read_bytes()
    assert "What would change the result" in (among / "h5.html").read_text()
    assert b"h3" not in files(among)["h5.html"].split(b"</style>")[1]


def test_the_table_equals_a_linear_model_s_own_terms(saved, holdout, tmp_path):
    rows = read(write_letters(saved, holdout[:9], tmp_path, formats="json").folder / "reasons.csv")
    train, model = table(300, 1), fitted(table(300, 1))
    slopes = pd.Series(model[-1].coef_[:3], ["a", "b", "noise"])
    assert [row["id"] for row in rows] == holdout.key[:9].tolist()
    for row, (_, case) in zip(rows, holdout.iterrows(), strict=False):
        terms = slopes * (
            case[slopes.index] - train[train.colour == case.colour][slopes.index].mean()
        ).astype(float)
        assert row["reason_1"] == terms.abs().idxmax()
        assert float(row["contribution_1"]) == pytest.approx(terms[row["reason_1"]], rel=1e-4)
        assert row["decision"] == ("adverse" if float(row["prediction"]) >= 1 else "favourable")
        if row["decision"] == "adverse" and terms.max() > 0:
            assert row["against_1"].startswith(f"“{terms.idxmax()}” is")
        record = json.loads((tmp_path / f"{row['letter']}.json").read_text())
        assert record["contributions"]["a"] == pytest.approx(terms["a"])


def test_bad_rows_are_reported_and_stop_no_other(audited, tmp_path):
    strict = fitted(table(300, 1))
    strict[0].named_transformers_["remainder"].set_params(handle_unknown="error")
    saved = audited(tmp_path, {"checks": {}}, model=strict)
    (tmp_path / "new.csv").write_text(
        "key,a,b,noise,colour\nok1,1,1,1,red\ntypo,one,1,1,red\n,1,1,1,red\nshort,1,1\n"
        "unseen,1,1,1,mauve\n../ok2,1,,1,blue\n"
    )
    done = cli("letters", saved, "--cases", tmp_path / "new.csv", "--format", "html")
    (folder,) = (saved / "letters").iterdir()
    assert done.exit_code == 4 and "Wrote 2 letters" in done.text and "line 3" in done.text
    assert [row["id"] for row in read(folder / "reasons.csv")] == ["ok1", "../ok2"]
    assert [row["id"] for row in read(folder / "problems.csv")] == ["typo", "", "", "unseen"]
    assert len(list(folder.glob("*.html"))) == 2


def test_a_case_with_too_few_peers_gets_no_letter(saved, holdout, tmp_path):
    done = write_letters(saved, holdout[:2].assign(colour=["red", "mauve"]), tmp_path, formats="html")
    assert done.written == 1 and "background is empty" in done.problems[0].cause
    assert not (tmp_path / "h1.html").exists()


def test_a_character_with_no_font_costs_one_pdf(saved, holdout, tmp_path, pango):
    done = write_letters(saved, holdout[:2].assign(key=["plain", "x\U0010fffd"]), tmp_path, formats="pdf")
    assert "U+10FFFD" in done.problems[0].cause and done.written == 1
    assert sorted(path.suffix for path in tmp_path.glob("[px]*.*") if "problems" not in path.name) == [
        ".html",
        ".pdf",
    ]


def test_an_interrupted_batch_resumes(saved, holdout, tmp_path):
    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    whole = write_letters(saved, holdout[:12], tmp_path / "whole", formats="html").folder
    with pytest.raises(KeyboardInterrupt):
        write_letters(saved, holdout[:12], tmp_path / "cut", formats="html", progress=interrupt)
    with (tmp_path / "cut/.journal.jsonl").open("ab") as journal:
        journal.write(b'[11, ["h1')
    next((tmp_path / "cut").glob("*.html")).unlink()
    done = write_letters(saved, holdout[:12], tmp_path / "cut", formats="html")
    assert (done.written, done.kept) == (8, 4)
    assert files(done.folder) == files(whole)
    assert write_letters(saved, holdout[:12], tmp_path / "cut", formats="html").kept == 12


def test_no_batch_overwrites_another_or_a_stranger_s_file(saved, holdout, tmp_path):
    folders = []
    for rows in (holdout[:1], holdout[:1].assign(a=9)):
        rows.to_csv(tmp_path / "cases.csv", index=False)
        folders.append(write_letters(saved, tmp_path / "cases.csv", formats="json").folder)
    assert files(folders[0])["h0.json"] != files(folders[1])["h0.json"]
    with pytest.raises(InputError, match="another cases file"):
        write_letters(saved, tmp_path / "cases.csv", folders[0])
    (tmp_path / "h0.pdf").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        write_letters(saved, tmp_path / "cases.csv", tmp_path)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda rows: rows.assign(key="same"), {}, "The id 'same' is on 3 rows"),
        (lambda rows: rows.drop(columns="b"), {}, "'b'"),
        (lambda rows: rows.drop(columns="key"), {}, "'key'"),
        (lambda rows: rows, {"formats": "junit"}, "A letter has no format"),
        (lambda rows: "absent.csv", {}, "absent.csv"),
    ],
)
def test_bad_input_writes_nothing(saved, holdout, tmp_path, change, options, cause):
    with pytest.raises(InputError, match=cause):
        write_letters(saved, change(holdout[:3]), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_another_model_is_refused_and_a_moved_spec_is_found(saved, holdout, tmp_path):
    shutil.copytree(saved.parent, tmp_path / "copy")
    moved = (tmp_path / "copy/audit").rename(tmp_path / "moved")
    spec = tmp_path / "copy/audit.yaml"
    assert write_letters(moved, holdout[:1], spec=spec, formats="json").written == 1
    skops.io.dump(fitted(table(300, 5)), tmp_path / "copy/model.skops")
    with pytest.raises(InputError, match="changed since the audit"):
        write_letters(moved, holdout[:1], spec=spec)


def test_imported_code_needs_trust_and_must_not_have_changed(audited, holdout, tmp_path):
    code = tmp_path / "letters_rule.py"
    code.write_text("SLOPE = 1\ndef score(rows):\n    return SLOPE * rows.a + rows.b\n")
    model = {"path": None, "import": "letters_rule:score", "inputs": ["a", "b"]}
    saved = audited(tmp_path, {"model": model, "checks": {}}, trust_code=True)
    with pytest.raises(InputError, match="trust-code"):
        write_letters(saved, holdout[:2])
    assert write_letters(saved, holdout[:2], formats="json", trust_code=True).written == 2
    code.write_text(code.read_text().replace("= 1", "= 2.5"))
    with pytest.raises(InputError, match="no longer gives the audited estimates"):
        write_letters(saved, holdout[:2], trust_code=True)


def test_an_audit_with_no_letters_says_what_to_add(audited, holdout, tmp_path):
    with pytest.raises(InputError, match="Add the audience customer"):
        write_letters(audited(tmp_path, {"audiences": ["manager"], "checks": {}}), holdout[:1])


def test_a_forest_s_letter_ignores_the_path_that_the_batch_s_size_picks(audited, holdout, tmp_path):
    saved = audited(
        tmp_path, {"checks": {}}, model=fitted(table(300, 1), RandomForestRegressor(5, random_state=0))
    )
    gappy = holdout[:40].assign(b=lambda rows: rows.b.where(np.arange(40) != 9))
    alone, among = (write_letters(saved, rows, formats="html").folder for rows in (holdout[:1], gappy))
    assert files(alone)["h0.html"] == files(among)["h0.html"]


def test_no_cell_is_a_formula(tmp_path):
    cells = ["=1+1", " +x", "-x", "@x", "a;=1", "\t=1", "a-b", -2.5]
    write_table(tmp_path / "t.csv", list("abcdefgh"), [cells])
    expected = ["'=1+1", "' +x", "'-x", "'@x", "a;'=1", "'\t'=1", "a-b", "-2.5"]
    assert list(read(tmp_path / "t.csv")[0].values()) == expected


@given(st.lists(st.text(max_size=6) | st.sampled_from(["a", "A", "con", "..", "a/b"]), unique=True))
def test_every_id_gets_a_safe_name_of_its_own(ids):
    stems = file_stems(ids)
    assert len({stem.casefold() for stem in stems}) == len(ids)
    assert not any(set(stem) & set('/\\:*?"<>|\0') or stem.startswith(".") or stem == "con" for stem in stems)


def test_a_house_template_needs_trust_and_keeps_the_limits(audited, holdout, tmp_path):
    (tmp_path / "house").mkdir()
    template = tmp_path / "house/customer.html"
    template.write_text('{% extends "builtin/customer.html" %}{% block eyebrow %}Our own words{% endblock %}')
    saved = audited(tmp_path, {"style": {"templates": "house"}}, trust_code=True)
    with pytest.raises(InputError, match="trust-code"):
        write_letters(saved, holdout[:1], formats="html")
    page = (write_letters(saved, holdout[:1], formats="html", trust_code=True).folder / "h0.html").read_text()
    assert "Our own words" in page and "they are not advice" in page


def test_without_pango_the_html_is_written(saved, holdout, tmp_path, monkeypatch):
    def absent():
        raise PdfUnavailable("PDFs need the Pango library.")

    monkeypatch.setattr("audit.letters.work.load_weasyprint", absent)
    done = write_letters(saved, holdout[:2], tmp_path, formats="pdf")
    assert done.written == 0 and all("Pango" in problem.cause for problem in done.problems)
    assert sorted(files(tmp_path)) == ["h0.html", "h1.html", "problems.csv", "reasons.csv"]


def test_a_value_far_outside_the_audited_rows_is_pointed_out(saved, holdout, tmp_path):
    done = write_letters(saved, holdout[:3].assign(a=[45, 4, None]), tmp_path, formats="html")
    assert [row["out_of_range"] for row in read(tmp_path / "reasons.csv")] == ["a", "", ""]
    assert "Please check “a” (45)." in (tmp_path / "h0.html").read_text(encoding="utf-8")
    assert "Please check" not in (tmp_path / "h1.html").read_text(encoding="utf-8")
    assert "far outside the audited range: 1." in done.notes[-1]
