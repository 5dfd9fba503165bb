import pytest

from manual import faults
from portcast.errors import PortcastError

PAGE = "# Errors\n\n| V100 | 1.09 |\n| H100 | 1.15 |\n\nThe H100 is right on\n{} of the rows.\n"
TEMPLATE = """| H100 | {{ row("errors", device="h100")["error factor"] | f(2) }} |

The H100 is right on {{ row("errors", error_factor=1.152).right | f(1) }}% of the rows.
"""


@pytest.fixture
def check(tmp_path):
    (tmp_path / "docs/figures").mkdir(parents=True)
    (tmp_path / "docs/figures/errors.j2").write_text(TEMPLATE)
    (tmp_path / "errors.csv").write_text("device,error factor,right\nv100,1.09,90\nh100,1.152,87.8\n")

    def check(figure, write=False):
        (tmp_path / "docs/errors.md").write_text(PAGE.format(figure))
        return list(faults(tmp_path, tmp_path, write=write)), (tmp_path / "docs/errors.md").read_text()

    return check


@pytest.mark.parametrize(("figure", "wrong"), [("87.8%", 0), ("87.9%", 0), ("88.1%", 1), ("most", 1)])
def test_a_figure_that_drifted_is_named(check, figure, wrong):
    found, page = check(figure)
    assert found == ["docs/errors.md should say:\nThe H100 is right on 87.8% of the rows."] * wrong
    assert page == PAGE.format(figure)


def test_writing_mends_the_figure_and_nothing_else(check):
    assert check("88.1%", write=True) == ([], PAGE.format("87.8%"))


def test_a_row_that_no_code_produces_is_an_error(check, tmp_path):
    (tmp_path / "errors.csv").write_text("device,error factor,right\nv100,1.09,90\n")
    with pytest.raises(PortcastError, match="0 rows"):
        check("87.8%")
