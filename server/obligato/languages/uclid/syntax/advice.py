"""Words a syntax error, with advice for the mistakes that come from other languages."""

import re
from collections.abc import Sequence

from obligato.core.messages import listing, shortened
from obligato.syntax.trees import Node

# A pattern is searched for in the tokens around the error, joined by spaces, with ▶ before the unexpected one.
_ADVICE = [
    (r"▶ /\*", "close this comment with '*/'"),
    (r"▶ `", "remove the Markdown fence"),
    (r"▶ (#|\( \*|- -)", "a comment starts with '//'"),
    (r"▶ (fp|bv|hyperproperty) ", "this word is reserved: choose another name, or write 'hyperinvariant[2]'"),
    (r"\b(var|input|output|sharedvar) [^;{}]*▶ (=|:=)", "a variable has no initial value here: assign it in 'init'"),
    (r"\bfor [^{}]*▶", "write 'for i in range(0, 3) { … }'"),
    (r"\bnext ▶ \(", "write 'next { x' = …; }'"),
    (r"\b(init|next|control) ▶", "a block in braces follows this keyword"),
    (
        r"▶ (ltl|LTL|LTLSPEC|safety\w*|liveness\w*|spec\w*)\b",
        "write 'invariant name : p;' or 'property[LTL] name : G(F(p));'",
    ),
    (r"\bhavoc [^;{}]*▶|\bhavok ▶", "write 'havoc x;', with a plain name and no prime"),
    (r"= ▶ \*|\bchoose ▶", "a free choice is 'havoc x;', or 'if (*) { … }'"),
    (r"= \{ \w+ ▶ (:|=) ", "write const_record(a := 1, b := 2), or the tuple {1, 2}"),
    (r"(:|=) \{ \w+ ▶ :|\brecord \{[^}]*▶", "write 'record { a : T, b : U }'"),
    (r"\benum \{[^}]*▶", "the members of an enum are names, with commas between them"),
    (r"▶ \[ \]|▶ < >", "write G(p) and F(p), in a 'property[LTL]'"),
    (
        r"\b(loop|process|repeat|do) (\w+ )?▶|▶ process\b",
        "what repeats belongs in 'next', and each process in a module",
    ),
    (r"\b(choice|either|or) ▶ \{", "a free choice is 'if (*) { … } else { … }'"),
    (r"modifies [^{}]*; ▶|ensures [^{}]*; ▶", "a procedure needs a body in braces, even an empty one"),
    (r"\b(var|const|input|output|sharedvar) \w+ ▶ \(", "a declaration is like 'input x : boolean;'"),
    (r"[;{}] \w+ \. \w+ ▶ ;", "an instance is stepped with 'next (name);'"),
    (r"▶ :=", "assign with '=', and with x' = … in 'next'"),
    (r"(\+|-) ▶ =|▶ (\+\+|\+ =|- =)", "write it out, as in x' = x + 1"),
    (r"\belse ▶ if", "there is no 'else if': write 'else { if … }', or use 'case … esac'"),
    (r"\belse ▶", "put the 'else' branch in braces"),
    (r"▶ (elif|elsif|elseif)\b|\b(elif|elsif|elseif) ▶", "write 'else { if … }', or use 'case … esac'"),
    (r"\b(switch|match) [^;{}]*▶", "write 'case (x == a) : { … } default : { … } esac'"),
    (r"\bcase [^;{}]*▶ (\{|of\b)", "'case' takes no subject or braces: write 'case (x == a) : { … } … esac'"),
    (r"▶ case\b", "'case' comes once, before the first arm, and 'esac' after the last"),
    (r"\b(case|default|\}) [^;{}]*: ▶", "put each arm of a 'case' in braces"),
    (r"\b(return|break) ▶|▶ break", "there is no 'return' or 'break': assign the variable that 'returns' names"),
    (r"\binstance [^;]*▶", "write 'instance name : module(port : (value), …);'"),
    (r"▶ (forall|exists|finite_forall|finite_exists)\b", "put a quantifier that is an operand in parentheses"),
    (r"\b(forall|exists) [^;{}]*▶(?! ;)", "write 'forall (x : T) :: …'"),
    (r"\bfinite_(forall|exists) [^;{}]*▶", "write 'finite_forall (x : T) in group :: …'"),
    (r"▶ (->|= >)|= ▶ >", "implication is '==>'"),
    (r"< ▶ (->|= >)|<= ▶ >", "equivalence is '<==>'"),
    (r"▶ (and|AND)\b", "conjunction is '&&'"),
    (r"▶ (or|OR)\b", "disjunction is '||'"),
    (r"▶ (xor|XOR)\b", "write '!=' for Booleans, or '^' for bit-vectors"),
    (r"▶ mod\b", "write a - (a / b) * b for integers, or '%' for bit-vectors"),
    (r"\b(not|NOT) ▶", "negation is '!'"),
    (r"▶ \?(?!\?)", "write 'if (c) then a else b'"),
    (r"▶ in\b", "there are no sets: join comparisons with '||'"),
    (r"(!|-|~) ▶ (!|-|~)", "put the inner operand in parentheses"),
    (r"(\]|\)|\w \. \w+) ▶ '|' ▶ '", "only a plain name takes a prime, as in a' = a[i -> v]"),
    (r"\bif [^;{}]*▶ then", "an 'if' statement has braces and no 'then'; an 'if' expression needs parentheses"),
    (r"[=(] if [^;{}]*▶", "write 'if (c) then a else b'"),
    (r"[;{}] if \([^;{}]*\) ▶ \w", "put the branch in braces"),
    (
        r"(▶ \d+ \. \.|\. ▶ \.|\[ ▶ -?\d|(:|=) ▶ range|integer ▶ [\[({]|: ▶ \d)",
        "there are no range types: use 'integer', and an invariant",
    ),
    (r"(:|=) \{ \w+ [^;}]*▶|\benum ▶|▶ enum", "write 'type name = enum { A, B };'"),
    (
        r"\b(var|input|output|sharedvar|const|type) [^;{}]*[:=] \w+ ▶ [\[(<]",
        "an array type is '[index]element', and a bit-vector type is like 'bv8'",
    ),
    (r"\b(invariant|property) (?:\[ \w+ \] )?(\w+ )?▶", "write 'invariant name : expression;'"),
    (r"\bdefine [^;{}=]*▶", "write 'define name(x : T) : U = expression;', with parentheses even for no parameter"),
    (r"\bfunction [^;{}]*▶", "a function has no body: write 'function f(x : T) : U;', or use 'define'"),
    (r"\bprocedure [^;{}]*▶", "write 'procedure name(x : T) returns (r : U) modifies v; { … }'"),
    (r"\bmodule \w+ ▶", "a module has no parameters: write 'module name { … }', with 'input' and 'const' inside"),
    (r"[;{}] \w+ (\. \w+ )?▶ \(", "a procedure is called with 'call', and an instance is stepped with 'next (name);'"),
    (r"▶ var\b", "declare local variables first in their block, and state in the module"),
    (r"[;{}] (var|const|input|output|sharedvar) [^;{}:]*▶", "a declaration is like 'var x, y : integer;'"),
    (r"\bcontrol \{[^}]*▶", "commands are like 'v = bmc(3);', 'check;' and 'v.print_cex;'"),
    (r"▶ =(?!=)", "equality is '=='"),
    (r"▶ (==|!=|<=?|>=?) ", "comparisons do not chain: join them with '&&'"),
]
_WORDS = {"NAME": "a name", "INTEGER": "a number", "$END": "the end of the file"}
_PUNCTUATION = ("=", ":", "::", ")", "]", "{", "}", ",", ";", "then", "else", "esac", "(")
_CONTEXT_TOKENS = 40


def _expectation(expected: set[str]) -> tuple[str, str]:
    """Return the words for what the parser expects, and some general advice."""
    if "module" in expected:
        return "'module'", "all text belongs inside 'module name { … }', or in a comment"
    if "procedure" in expected:
        return "a declaration", "a module holds 'var', 'type', 'init', 'next', 'invariant' and the like"
    if "havoc" in expected:
        return "a statement", "a block holds assignments, 'assert', 'assume', 'if' and the like, and no declarations"
    if "true" in expected:
        return "an expression or 'esac'" if "esac" in expected else "an expression", ""
    if "boolean" in expected:
        return "a type", "types are like integer, boolean, bv8, [integer]boolean and enum { A, B }"
    if "ASSIGN_MACRO" in expected:
        return "a command", "commands are like 'v = bmc(3);', 'check;' and 'print_results;'"
    signs = [f"'{sign}'" for sign in _PUNCTUATION if sign in expected and (sign != "(" or "+" not in expected)]
    wanted = [_WORDS[kind] for kind in _WORDS if kind in expected] + signs
    if "&&" in expected:
        wanted.append("an operator")
    return listing(wanted or sorted(f"'{word}'" for word in expected if not word.isupper()), "or"), ""


def syntax_message(tokens: Sequence[Node], index: int, expected: set[str], missing: str) -> str:
    """Return the message for the unexpected token at the index. `missing` is a sign that is thought to be left out."""
    unexpected = tokens[index].text if index < len(tokens) else ""
    if missing:
        return "expected ';' after this" if missing == ";" else "expected '}' after this, to close a block or module"
    wanted, advice = _expectation(expected)
    before, after = tokens[max(0, index - _CONTEXT_TOKENS) : index], tokens[index : index + 4]
    context = " ".join([*(token.text for token in before), "▶", *(token.text for token in after), ""])
    if "module" not in expected or unexpected in ("`", "#", "(") or unexpected.startswith("/*"):
        advice = next((text for pattern, text in _ADVICE if re.search(pattern, context)), advice)
    if not advice and "NAME" in expected and unexpected.isidentifier():
        advice = "this word is reserved, so choose another name"
    if not advice:
        advice = "add what is missing before it, or remove it"
    shown = f"'{shortened(unexpected, 20)}'" if unexpected else "the end of the file"
    if len(unexpected) == 1 and not unexpected.isascii():
        shown, advice = (
            f"{shown} (U+{ord(unexpected):04X})",
            "operators are written in ASCII, such as '&&', '!' and '<='",
        )
    return f"expected {wanted}, but found {shown}: {advice}"
