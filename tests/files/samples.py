"""A model in each format, with a neighbour that it needs and one fault, and the ways in which people save them."""

import codecs
import io
import json
import re
import unicodedata
from contextlib import redirect_stdout

from obligato.cli.main import main
from tests.languages.eventb.rodin.projects import TANK

REMARK = "déjà vu – “2 × 3” ¬ ok"
CONTEXT = f"context limits // {REMARK}\nconstants top\naxioms\n  @axm1 top ∈ ℕ1\n  @axm2 top ≠ 2\nend\n"
MACHINE = f"""machine tank sees limits /* {REMARK} */
variables débit
invariants
  @inv1 débit ∈ ℕ
  @défi débit ≤ top // {REMARK}
  theorem @thm1 top ∉ {{0, 2}}
events
  event INITIALISATION
  then
    @act1 débit ≔ 0
  end
  event fill
  then
    @act1 débit ≔ débit + 1
  end
  event drain
  then
    @act1 débit ≔ 0
  end
end
"""
MODULE = f"""// {REMARK}
module main {{
  const * = limits.*;
  var débit : integer; /* {REMARK} */
  init {{
    débit = 0;
  }}
  next {{
    if (débit <= top) {{
      débit' = débit + 1;
    }}
  }}
  invariant low : débit <= top;
  control {{
    v = induction;
    check;
    print_results;
  }}
}}
"""
PROCESS = f"""#include "limits.csp"; // {REMARK}
var level = 0; /* {REMARK} */
Tank() = [level <= top] fill {{ level++; }} -> Tank() [] drain {{ level = 0; }} -> Tank();
#define low level <= top;
#assert Tank() deadlockfree;
#assert Tank() |= [] low;
"""
IN_ASCII = str.maketrans({"∈": ":", "∉": "/:", "ℕ": "NAT", "≠": "/=", "≤": "<=", "≔": ":="})
RODIN = {name: re.sub('comment="', f'comment="{REMARK} ', TANK[name]) for name in ("tank.bum", "limits.buc")}
RODIN["tank.bum"] = RODIN["tank.bum"].replace("level &lt; top", "level ≠ top + 1")
# The file to check comes first.
SAMPLES = {
    "eventb": {"tank.eventb": MACHINE, "limits.eventb": CONTEXT},
    "ascii": {"tank.eventb": MACHINE.translate(IN_ASCII), "limits.eventb": CONTEXT.translate(IN_ASCII)},
    "rodin": RODIN,
    "uclid": {"tank.ucl": MODULE, "limits.ucl": f"module limits {{ // {REMARK}\n  const top : integer = 3;\n}}\n"},
    "pat": {"tank.csp": PROCESS, "limits.csp": f"// {REMARK}\n#define top 3;\n"},
}
KEYWORDS = r"\b(context|constants|axioms|machine|sees|variables|invariants|theorem|events?|then|end)\b"


def western(text):
    """What Windows-1252 lacks stays UTF-8."""
    return b"".join(character.encode("cp1252", "ignore") or character.encode() for character in text)


def western_remarks(text):
    """The names and operators stay UTF-8."""
    return text.encode().replace(REMARK.encode(), REMARK.encode("cp1252"))


def spaced(text, space):
    """XML allows only the usual spaces between its attributes."""
    if text.startswith("<?xml"):
        return re.sub('(predicate|assignment)="[^"]*', lambda value: value[0].replace(" ", space), text)
    return text.replace(" ", space)


SAVINGS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be-crlf": lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r\n").encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "western": western_remarks,
    "utf-32-be": lambda text: codecs.BOM_UTF32_BE + text.encode("utf-32-be"),
    "stray-bytes": lambda text: text.encode().replace("déjà".encode(), b"d\xe9j\xe0\x81"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: spaced(text, "\t").encode(),
    "form-feeds": lambda text: (text if text.startswith("<?xml") else text.replace("\n", "\f\n\f")).encode(),
    "no-break-spaces": lambda text: spaced(text, "\u00a0").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "half-decomposed": lambda text: text.replace("débit", "de\u0301bit", 2).encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "upper-case-keywords": lambda text: (
        re.sub(KEYWORDS, lambda word: word[0].upper(), text) if "@" in text else text
    ).encode(),
    "upper-case-extensions": str.encode,
    "a path with spaces, é, 模型 & 100% #1": str.encode,
}


def saved_as(root, sample, saving):
    """The path of the file to check."""
    (folder := root / saving).mkdir(parents=True)
    paths = []
    for name, text in SAMPLES[sample].items():
        path = folder / name
        paths.append(path := path.with_suffix(path.suffix.upper()) if saving == "upper-case-extensions" else path)
        path.write_bytes(SAVINGS[saving](text))
    return paths[0]


def run(*arguments):
    """The exit code and the output, which must be valid Unicode."""
    with redirect_stdout(io.StringIO()) as output:
        code = main(list(map(str, arguments)))
    return code, output.getvalue().encode().decode()


def as_json(*arguments):
    code, output = run(*arguments, "--format", "json", "--jobs", "1")
    return code, json.loads(output)
