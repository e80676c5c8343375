import pytest

from obligato.core.directives import bad_state_directives, directive_of_comment, directives_on_lines


def test_each_line_of_a_comment_can_start_a_directive():
    comment = " obligato: a/INV budget 5 \r\n * obligato/2: b\n see obligato: c"
    first, second = directives_on_lines(comment)
    assert (first.text, first.body, first.version_complaint) == ("obligato: a/INV budget 5", " a/INV budget 5", "")
    assert comment[slice(*second.span)] == "obligato/2: b"
    assert "format version 2" in second.version_complaint


@pytest.mark.parametrize("comment", ["//obligato:expect valid", "/*\n obligato/1:\n expect valid\n*/"])
def test_a_directive_can_fill_a_comment(comment):
    assert directive_of_comment(comment).body == "expect valid"


def test_bad_states_are_found_anywhere_in_a_comment_of_this_version():
    text = "/* so obligato: bad x < 0 */ // obligato/1:bad y \n// obligato/2: bad z\n// obligato: badly"
    assert [directive.body for directive in bad_state_directives(text)] == ["x < 0", "y"]
