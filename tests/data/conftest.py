import pytest

from audit.data.table import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file and read it."""

    def save_and_read(content, *columns, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, columns, place="data.holdout", **options)

    return save_and_read


@pytest.fixture
def cells(read):
    """Read some cells as one column, beside a column of row numbers."""

    def read_cells(values, column, separator=";", **options):
        quoted = ['"' + value.replace('"', '""') + '"' for value in values]
        lines = [f"{row}{separator}{value}" for row, value in enumerate(quoted)]
        return read("\n".join([f"row{separator}{column.name}", *lines]), column, **options)

    return read_cells
