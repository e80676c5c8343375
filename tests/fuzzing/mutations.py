"""Seeded damage to the text of a model."""

import re
from random import Random

TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
ODD = [*"(){}[]\"'`@#;,.:=<>&|\\\t\f\r\n\u00a0\u0301\u0338\u200b\u2028\ufeff–’≦ﬁ²٣λ∀·∣≔𝑥\uf7d7", "/*", "*/", "//"]
ODD += ["\r\n", "0", "-1", "9" * 30, "??", "&#0;", "&amp;", "// obligato: "]


def mutated_once(text: str, random: Random) -> str:
    pieces = random.choice((TOKEN.findall(text),) * 3 + (text.splitlines(keepends=True),)) or [""]
    solid = [index for index, piece in enumerate(pieces) if piece.strip()] or [0]
    here, there = random.choice(solid), random.choice(solid)
    match random.randrange(10):
        case 0:
            return text[: random.randint(0, len(text))]
        case 1:
            pieces[here] = ""
        case 2:
            del pieces[here : here + random.randint(2, 12)]
        case 3:
            pieces[here] *= random.choice((2, 2, 3, 150))
        case 4:
            pieces[here], pieces[there] = pieces[there], pieces[here]
        case 5:
            pieces[here:here] = pieces[there : there + random.randint(1, 12)]
        case 6:
            offset = random.randint(0, len(text))
            return text[:offset] + random.choice(ODD) + text[offset:]
        case _:  # Like for like often parses, and so reaches the later stages.
            is_word = pieces[here][:1].isalnum()
            pieces[here] = pieces[random.choice([i for i in solid if pieces[i][:1].isalnum() == is_word])]
    return "".join(pieces)


def mutated(text: str, random: Random) -> str:
    """In XML, mostly inside the values of attributes, since little else would be well formed."""
    for _ in range(random.choice((1, 1, 1, 2, 4))):
        values = list(re.finditer(r'(?<=[a-z]=")[^"]+', text)) if text.startswith("<?xml") else []
        if values and random.random() < 0.8:
            value, other = random.choice(values), random.choice(values)
            new = other[0] if random.random() < 0.3 else mutated_once(value[0], random)
            text = text[: value.start()] + new + text[value.end() :]
        else:
            text = mutated_once(text, random)
    return text
