"""Damaged specs and tables give a result or a clear refusal, never a crash."""

import copy
import shutil

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from audit import limits
from tests.helpers import cli, project, table, write_yaml

SPEC = {
    "title": "Loans",
    "model": {"purpose": "Ranks", "decision": {"threshold": 0.5, "adverse": "above"}},
    "data": {"positive": "yes", "noun": "loan", "missing": ["?"]},
    "features": {"a": {"label": "A", "unit": "kg", "changeable": True}, "colour": {"protected": True}},
    "groups": {"both": ["a", "b"]},
    "audiences": ["manager", {"name": "buyer", "like": "customer"}],
    "checks": {
        "permutation": {"repeats": 2},
        "leakage": {"suspects": ["a"]},
        "local_shap": {"cases": [1], "background": {"rows": 30, "same": ["colour"]}},
        "causal_question": {"questions": [{"text": "Should we raise a?", "detectable_change": 0.1}]},
        "priors": {"ranking": ["a", "b"], "direction": {"a": "up"}},
    },
    "requirements": [{"metric": "roc_auc", "min": 0.6, "by": "colour"}],
    "waivers": [{"finding": "x", "reason": "y", "approver": "z", "expires": "2099-01-01"}],
    "style": {"accent": "#123456", "dates": "DD.MM.YYYY"},
    "seed": 1,
}
ODD = [
    None,
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "10" * 20,
    "yes",
    "a",
    "y",
    "colour",
    "<b>{{x}}",
    ".",
    "\0",
    [],
    {},
]
ODD += [["a"], [["a"]], {"a": "b"}, [None], "holdout.csv"]
SCRAPS = [
    b"",
    b",",
    b";",
    b'"',
    b"\n",
    b"\t",
    b"\0",
    b"\xff",
    b"NA",
    b"1e999",
    b"-",
    b": ",
    b"[",
    b"&a ",
    b"*a",
]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    tables = {"holdout": table(120, 2, "binary"), "train": table(120, 1, "binary")}
    return project(tmp_path_factory.mktemp("sound"), SPEC, **tables).parent


def places(value, at=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*at, key)
        yield from places(item, (*at, key))


def audited(sound, damage):
    folder = shutil.copytree(sound, sound.with_name("damaged"), dirs_exist_ok=True)
    damage(folder)
    result = cli("run", folder / "audit.yaml", "--out", folder / "out", "--format", "html", "--jobs", 1)
    assert "stopped on" not in result.text, result.text
    assert "stopped with an error" not in result.text, result.text
    if result.exit_code == 2:
        place, cause, remedy = result.output[result.output.index("Error: ") :].split("\n  ", 2)
        assert all(part.strip() for part in (place, cause, remedy)), result.output
    else:
        assert "Verdict:" in result.text, result.text
    return result


def test_the_sound_spec_runs(sound):
    assert audited(sound, lambda folder: None).exit_code in (0, 3)


@settings(max_examples=60)
@given(st.data())
def test_an_odd_value_anywhere_in_a_spec(sound, data):
    keys = yaml.safe_load((sound / "audit.yaml").read_bytes())
    *way, last = data.draw(st.sampled_from(list(places(keys))))
    holder = keys
    for key in way:
        holder = holder[key]
    holder[last] = copy.deepcopy(data.draw(st.sampled_from(ODD)))
    audited(sound, lambda folder: write_yaml(folder / "audit.yaml", keys))


@settings(max_examples=50)
@given(
    st.sampled_from(["audit.yaml", "holdout.csv", "train.csv"]),
    st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 9, 10**6]), st.sampled_from(SCRAPS)),
        min_size=1,
        max_size=3,
    ),
)
def test_bytes_cut_or_added_anywhere(sound, name, edits):
    content = (sound / name).read_bytes()
    for where, cut, scrap in edits:
        at = int(where * len(content))
        content = content[:at] + scrap + content[at + cut :]
    audited(sound, lambda folder: (folder / name).write_bytes(content))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 5000 + "]" * 5000, "levels deep"),
        ("#" * (limits.SPEC_BYTES + 1), "larger than"),
        ("k0: &k0 [x]\n" + "".join(f"k{i + 1}: &k{i + 1} [{f'*k{i}, ' * 9}]\n" for i in range(12)), "values"),
        ("a: &a [*a]", "levels deep"),
        ("model: !!python/object/apply:os.getcwd []", "tags are not read"),
    ],
    ids=["deep", "long", "aliases", "loop", "tag"],
)
def test_a_spec_past_the_limits_is_refused(sound, text, cause):
    assert cause in audited(sound, lambda folder: (folder / "audit.yaml").write_text(text)).text
