import io

import pypdf
import pytest

from audit.render.pdf import laid_out


@pytest.mark.parametrize("ending", ["\n", " <b>now</b>", ' <span class="muted">now</span>'])
def test_no_word_is_left_alone_where_only_a_final_space_does_not_fit(ending):
    body = "".join(f'<p style="width:{half / 2}px">Where is it weak?{ending}</p>' for half in range(180, 240))
    pdf = laid_out(f'<html lang="en"><title>Lines</title>{body}', 'p { font: 9.5pt "Audit Sans" }')
    lines = {
        line.strip()
        for page in pypdf.PdfReader(io.BytesIO(pdf)).pages
        for line in page.extract_text().splitlines()
    }
    assert {"Where is it", "Where is it weak?"} <= lines
    assert "Where" not in lines
