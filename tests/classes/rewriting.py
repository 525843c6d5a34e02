"""Makes the move of a finding in syntax trees, so that Python itself can judge it."""

import ast


def _class(tree, path):
    for name in path:
        tree = [n for n in tree.body if isinstance(n, ast.ClassDef) and n.name == name][-1]
    return tree


def _binds(statement, names):
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    return getattr(statement, "name", getattr(targets[0], "id", None)) in names


def _insert(tree, statements, before):
    place = min(i for i, node in enumerate(tree.body) if getattr(node, "name", "") in before)
    tree.body[place:place] = statements


def apply(finding, trees):
    """Change `trees`, which maps module names to their trees. It may add a module."""

    def split(name):
        module = max((each for each in trees if name.startswith(f"{each}.")), key=len)
        return module, name.removeprefix(f"{module}.").split(".")

    leaving = [split(name) for name in finding.classes if name != finding.target]
    for module, path in leaving:
        node = _class(trees[module], path)
        moved = [each for each in node.body if _binds(each, finding.members)]
        node.body = [each for each in node.body if each not in moved] or [ast.Pass()]
    imports = ast.parse("\n".join(finding.imports)).body
    if finding.kind == "pull-up":
        module, path = split(finding.target)
        _class(trees[module], path).body += moved
        _insert(trees[module], imports, path[:1])
    elif finding.kind == "extract":
        [mixin] = ast.parse(f"class Mixin{finding.id}:\n __slots__ = ()").body
        mixin.body += moved
        home = finding.home or f"{finding.classes[0].partition('.')[0]}.mixin{finding.id}"
        for module, path in leaving:
            _class(trees[module], path).bases.insert(0, ast.Name(mixin.name))
        for module in {module for module, _ in leaving}:
            link = ast.parse(f"from {home} import {mixin.name}").body
            firsts = [path[0] for each, path in leaving if each == module]
            _insert(trees[module], [*imports, mixin] if module == home else link, firsts)
        trees.setdefault(home, ast.Module([*imports, mixin], []))
