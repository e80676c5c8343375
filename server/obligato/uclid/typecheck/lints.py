"""Warnings where UCLID5 surprises its users."""

from obligato.core.edits import insertion
from obligato.core.problems import QuickFix
from obligato.core.prose import listing
from obligato.core.trees import Node
from obligato.uclid.typecheck.scope import Scope

# How tightly each binds in most languages. In UCLID5 they are on one level.
USUAL_BINDING = {"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "%": 6, "%_u": 6}


def bracketing(title: str, first: Node, last: Node) -> QuickFix:
    return QuickFix(title, (insertion(first.path, first.start, "("), insertion(last.path, last.end, ")")))


def sign_of(node: Node) -> str:
    return node[1].text if node.kind == "binary" else ""


def grouping(scope: Scope, node: Node) -> None:
    outer, right = sign_of(node), node[2]
    if outer in USUAL_BINDING and USUAL_BINDING.get(inner := sign_of(right), 9) < USUAL_BINDING[outer]:
        actual, usual = f"a {outer} (b {inner} c)", f"(a {outer} b) {inner} c"
        fixes = [bracketing(f"Keep the meaning: {actual}", right, right)]
        # Brackets from here are right only if no operator before it binds as tightly.
        before = scope.findings.project.sources[node.path].text[: node.start].rstrip()
        if not before.endswith((outer, "%", "%_u")):
            fixes.append(bracketing(f"Change the meaning: {usual}", node, right[0]))
        scope.warn("grouping", node[1], f"UCLID5 reads a {outer} b {inner} c as {actual}: add parentheses", *fixes)


def compares_first(scope: Scope, sign: Node, operands: list[Node]) -> bool:
    """Reports x % m == z, which is x % (m == z)."""
    if sign.text not in ("%", "%_u", "&", "|", "^") or sign_of(operands[-1])[:1] not in ("=", "!", "<", ">"):
        return False
    message = f"UCLID5 compares before it applies '{sign.text}': write (a {sign.text} b) == c"
    scope.error("type", sign, message + ", or '&&' and '||' for Booleans" * (sign.text in "&|"))
    return True


def unchecked_invariants(scope: Scope, instance: Node, inner: Scope) -> None:
    name = instance[0].text
    copies = {f"{name}_{node[1].text}": node for node in inner.declarations if node.kind == "property"}
    if not (missing := {copy: node for copy, node in copies.items() if copy not in scope.symbols}):
        return
    source = scope.findings.project.sources[instance.path]
    line = source.line_around(instance.start)
    indent = source.text[line.start : instance.start]
    separator = " " if indent.strip() else source.newline + indent
    restated = [restatement(scope, instance, inner, copy, node) for copy, node in missing.items()]
    end = source.line_around(instance.end).end
    end = end if source.text[instance.end : end].strip()[:2] in ("", "//") and not indent.strip() else instance.end
    edit = insertion(instance.path, end, "".join(separator + text for text in restated if text))
    fixes = [QuickFix(f"Check the invariants of {name} here", (edit,))] if edit.text else []
    names = listing((node[1].text for node in missing.values()), limit=3)
    message = f"the invariants of an instance are not checked, so neither is {names} of {name}"
    scope.warn("unchecked-invariant", instance[0], message, *fixes)


def restatement(scope: Scope, instance: Node, inner: Scope, name: str, claim: Node) -> str:
    """The property as the parent would write it, or nothing if the parent lacks a name for that."""
    text, ports = scope.findings.text, {port[0].text: port[1] for port in instance.of_kind("port")}
    expression = claim[2]
    parts = list(expression.walk())
    bound = {token.text for part in parts if part.kind == "parameter" for token in part[0].children}
    bound |= {part[1].text for part in parts if part.kind == "finite_quantified"}
    uses = [part[0] for part in parts if part.kind in ("name", "named_type")]
    uses += [part[3] for part in parts if part.kind == "finite_quantified"]
    pieces, position = [], expression.start
    for token in sorted(uses, key=lambda token: token.start):
        if not (symbol := inner.symbols.get(token.text)):
            continue
        ours = scope.symbols.get(token.text)
        if token.text in bound:
            return ""
        if symbol.kind == "sharedvar" and (variable := ports.get(token.text)):
            spelling = text(variable)
        elif symbol.kind in ("var", "input", "output", "const", "literal", "instance"):
            spelling = f"{instance[0].text}.{token.text}"
        elif ours and (ours is symbol or (ours.kind == "member" and ours.meaning == symbol.meaning)):
            spelling = token.text
        elif symbol.kind in ("member", "type", "function", "constructor", "tester"):
            spelling = f"{inner.module.name}.{token.text}"
        else:
            return ""
        pieces += [text(claim)[position - claim.start : token.start - claim.start], spelling]
        position = token.end
    body = "".join(pieces) + text(expression)[position - expression.start :]
    return f"{'property' + text(claim[0]) if claim[0] else 'invariant'} {name} : {body};"
