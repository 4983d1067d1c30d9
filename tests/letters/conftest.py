import pytest

import audit
from tests.helpers import project, table

SPEC = {
    "model": {"decision": {"threshold": 1, "adverse": "above"}},
    "data": {"id": "key"},
    "features": {"a": {"changeable": True}},
    "audiences": ["customer"],
    "checks": {"local_shap": {"cases": ["h3"], "background": {"same": ["colour"]}}},
}


@pytest.fixture(scope="session")
def holdout():
    return table(300, 2).assign(key=[f"h{n}" for n in range(300)])


@pytest.fixture(scope="session")
def audited(holdout):
    """A function that leaves a finished audit under a folder, and gives its path."""

    def finish(folder, changes=None, trust_code=False, **objects):
        spec = project(folder, SPEC | (changes or {}), holdout=holdout, **objects)
        audit.run(spec, jobs=1, trust_code=trust_code).write(folder / "audit", "html")
        return folder / "audit"

    return finish


@pytest.fixture(scope="session")
def saved(audited, tmp_path_factory):
    return audited(tmp_path_factory.mktemp("letters"))
