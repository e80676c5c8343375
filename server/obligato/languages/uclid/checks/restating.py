"""Writes a property of an instance as the module that holds the instance would, so that its commands check it."""

from obligato.core.edits import insertion
from obligato.core.problems import QuickFix
from obligato.languages.uclid.semantics.scope import Scope
from obligato.languages.uclid.syntax import ast


def restating_fix(scope: Scope, instance_name: str, property_name: str) -> QuickFix | None:
    """Return an edit that restates the property below the instance, if the module has names for all its parts."""
    instance = next(
        node for node in scope.declarations if isinstance(node, ast.Instance) and node.name.text == instance_name
    )
    inner, name = scope.findings.modules[instance.module.text], f"{instance_name}_{property_name}"
    claims = [node for node in inner.declarations if isinstance(node, ast.Property) and node.name.text == property_name]
    if not claims or name in scope.symbols:
        return None
    text = _restatement(scope, instance, inner, name, claims[0])
    if not text:
        return None
    source = scope.findings.project.sources[instance.path]
    indent = source.text[source.line_around(instance.start).start : instance.start]
    line_end = source.line_around(instance.end).end
    rest = source.text[instance.end : line_end].strip()
    if indent.strip():
        edit = insertion(instance.path, instance.end, f" {text}")
    else:
        offset = line_end if not rest or rest.startswith("//") else instance.end
        edit = insertion(instance.path, offset, f"{source.newline}{indent}{text}")
    return QuickFix(f"Restate {property_name} in {scope.module.name}, for its commands to check", (edit,))


def _restatement(scope: Scope, instance: ast.Instance, inner: Scope, name: str, claim: ast.Property) -> str:
    """Return the property as the parent would write it, or nothing if the parent lacks a name for that."""
    text, ports = scope.findings.text, {port.name.text: port.value for port in instance.ports}
    expression = claim.condition
    parts = list(expression.walk())
    bound = {token.text for part in parts if isinstance(part, ast.Parameter) for token in part.names}
    bound |= {part.name.text for part in parts if isinstance(part, ast.FiniteQuantified)}
    uses = [part.token for part in parts if isinstance(part, ast.Name)]
    uses += [part.module or part.name for part in parts if isinstance(part, ast.NamedType)]
    uses += [part.group for part in parts if isinstance(part, ast.FiniteQuantified)]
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
            spelling = f"{instance.name.text}.{token.text}"
        elif ours and (ours is symbol or (ours.kind == "member" and ours.meaning == symbol.meaning)):
            spelling = token.text
        elif symbol.kind in ("member", "type", "function", "constructor", "tester"):
            spelling = f"{inner.module.name}.{token.text}"
        else:
            return ""
        pieces += [text(claim)[position - claim.start : token.start - claim.start], spelling]
        position = token.end
    body = "".join(pieces) + text(expression)[position - expression.start :]
    return f"{'property' + text(claim.tag_list) if claim.tag_list else 'invariant'} {name} : {body};"
