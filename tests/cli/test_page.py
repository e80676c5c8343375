from xml.etree import ElementTree

from tests.cli.running import CLOCK, FAULTY, check, edit, put
from tests.languages.eventb.rodin.test_imported import FILES as PROVED_IN_RODIN
from tests.models import BROKEN_BRIDGE, EXAMPLES, theorem

BRIDGE = (EXAMPLES / "bridge/bridge.eventb").read_text("utf-8")
BELOW = """machine below refines island sees limits variables n
invariants @inv n ≥ 0
events event INITIALISATION extends INITIALISATION end end"""


def page(folder, *arguments):
    code, _ = check(folder, *arguments, "--report", "report.html")
    text = (folder / "report.html").read_text("utf-8").removeprefix("<!doctype html>")
    # But for the elements of its head that have no end tag, it is XML.
    return code, ElementTree.fromstring(text[text.index("<body>") : text.index("</html>")])


def words(element):
    return "".join(element.itertext())


def rows(body, section):
    return body.findall(f"section[@id='{section}']//tbody/tr")


def statuses(body):
    return {row[0][0].text: words(row[1]) for row in rows(body, "components")}


def green(body):
    return [words(element) for element in body.iter() if "good" in element.get("class", "").split()]


def test_a_proved_project_with_its_graph_and_requirements(tmp_path):
    requirements = (EXAMPLES / "bridge/requirements.md").read_text("utf-8")
    put(tmp_path, {"bridge.eventb": BRIDGE.replace("// SAF-2", ""), "requirements.md": requirements})
    code, body = page(tmp_path, ".", "--requirements", "requirements.md")
    assert (code, statuses(body)) == (0, {"island": "✓ proved", "one_lane": "✓ proved"})
    heights = {node.find("title").text: int(node.find("rect").get("y")) for node in body.iter("g")}
    assert sorted(heights, key=heights.get) == ["limits", "island", "one_lane"]
    assert sorted(path.get("class") for path in body.findall(".//svg/path")) == ["edge builds", "edge sees"]
    shown = {words(row[0]): words(row[2]) for row in rows(body, "requirements")}
    assert shown == {"FUN-1": "✓ proved", "SAF-1": "✓ proved", "SAF-2": "? uncovered"}
    links = {link.get("href") for link in body.iter("a")}
    assert links <= {f"#{element.get('id')}" for element in body.iter()}


def test_counterexamples_have_their_traces_in_all_three_languages(tmp_path):
    put(tmp_path, FAULTY)
    code, body = page(tmp_path, ".")
    assert (code, statuses(body)) == (1, dict.fromkeys(("island", "main", "clock.csp"), "✗ refuted"))
    traces = {
        card.find("h3/code").text: [words(r[2]) for r in card.findall(".//tbody/tr")] for card in body.iter("article")
    }
    for name in ("ML_out/inv2/INV", "run/step 2/property low", "Clock |= [] small"):
        assert traces[name] == ["n = 0", "n = 1", "n = 2"]


def test_nothing_short_of_a_proof_looks_proved(tmp_path):
    waived = theorem("1 = 2", comment="// obligato: thm/THM waive for now")
    bounded = FAULTY["counter.ucl"].replace("x < 2", "x != -7").replace("assert n >= 0; assert n != 1;", "")
    put(tmp_path, {"bridge.eventb": BROKEN_BRIDGE, "below.eventb": BELOW, "c.eventb": waived, "counter.ucl": bounded})
    code, body = page(tmp_path, ".", "--write-baseline", "baseline.jsonl")
    expected = {"island": "! baseline", "below": "✓? conditional", "c": "! waived", "main": "≈ bounded"}
    assert (code, statuses(body)) == (0, expected)
    assert "✓ proved" not in [words(badge) for row in rows(body, "components") for badge in row[1]]
    assert "Passed, but not everything is proved" in words(body)
    # What it rests on counts even when that is not reported on.
    code, body = page(tmp_path, "below.eventb")
    assert (code, statuses(body)) == (1, {"below": "✓? conditional"})
    assert "ML_out/inv2/INV" in [card.find("h3/code").text for card in body.iter("article")]
    edit(tmp_path / "bridge.eventb", "event ML_out", "event ML_out where @grd1 n < d")
    assert statuses(page(tmp_path, "below.eventb")[1]) == {"below": "✓ proved"}
    assert green(page(tmp_path, ".", "--static")[1]) == []


def test_errors_and_vacuity_do_not_look_proved(tmp_path):
    vacuous = theorem("a = 3", "a", ["a > 1", "a < 1"])
    put(tmp_path, {"bridge.eventb": BRIDGE.replace("d > 0", "d > nothing"), "c.eventb": vacuous})
    code, body = page(tmp_path, ".")
    assert (code, statuses(body)["limits"], statuses(body)["c"], green(body)) == (2, "? errors", "? vacuous", [])


def test_model_text_is_escaped_and_nothing_is_fetched(tmp_path):
    markup = "<script>alert('&')</script><img src=x>"
    model = theorem("1 = 2", comment=f"// obligato: thm/THM waive {markup}").replace("context c", 'context `<b>"c`')
    put(tmp_path, {"a&b.eventb": f'{model}\ncontext d extends `<b>"c` end', "needs.txt": f"REQ-1: {markup}"})
    body = page(tmp_path, ".", "--requirements", "needs.txt")[1]
    assert (statuses(body), words(body).count(markup)) == ({'<b>"c': "! waived"}, 3)
    assert {"script", "img", "b"}.isdisjoint(element.tag for element in body.iter())
    text = (tmp_path / "report.html").read_text("utf-8")
    assert not any(sign in text.replace("url(#", "") for sign in ("://", "url(", "@import", "<link", "<script"))


def test_it_replaces_an_old_page_after_bad_input_but_never_another_file(tmp_path):
    put(tmp_path, {"bridge.eventb": BRIDGE, "clock.csp": CLOCK})
    assert green(page(tmp_path, "bridge.eventb")[1])
    code, body = page(tmp_path, "bridge.eventb", "--requirements", "missing.md")
    assert (code, green(body), "cannot read this file" in words(body)) == (2, [], True)
    for name in ("clock.csp", "nowhere/report.html"):
        code, output = check(tmp_path, "--report", name, "bridge.eventb")
        assert (code, f"{name}:1:1: error: cannot write the report" in output) == (2, True)
    assert (tmp_path / "clock.csp").read_text("utf-8") == CLOCK


def test_an_imported_proof_does_not_look_proved(tmp_path):
    put(tmp_path, PROVED_IN_RODIN)
    code, body = page(tmp_path, ".", "--timeout", 0.5, "--jobs", 1)
    assert (code, statuses(body), green(body)) == (0, {"cubes": "? imported"}, [])
