"""Turns a Java file into facts. It visits declarations, and treats their bodies as bytes."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, cast

from aocstore.classes.languages.java import syntax
from aocstore.classes.languages.java.reading.facts import Code, JavaClass, JavaMethod, JavaModule
from aocstore.classes.languages.java.syntax import CLASS_KINDS, Type, child_of, decoded, text_of
from aocstore.classes.model.facts import LONGEST_NAME, Module, digest, empty_module

if TYPE_CHECKING:
    from tree_sitter import Node, Query

LOCAL = "<locals>"
# Without a group around the literals, the search can skip ahead to a quote or a slash.
_COMMENT = re.compile(rf"{syntax.LITERAL}|//[^\r\n]*|/\*.*?\*/".encode(), re.DOTALL)
# These only spare most bodies a query. An expression goes on after an anonymous class ends.
_ANONYMOUS_END = re.compile(rb"\}\s*[^\s\w}]|\}\s*instanceof")
_LOCAL_KIND = re.compile(rb"(?:class|enum|interface|record)\s+[^\s(){};,]+\s*[\w<({]")
_REFLECTION = (
    *(b"getDeclaredMethod", b"getDeclaredField", b"findSpecial", b"findVarHandle"),
    *(b"findGetter", b"findSetter", b"objectFieldOffset", b"newUpdater"),
)
# The compiler reads what follows this as code, but the parser does not.
_ESCAPED_LINE_END = re.compile(rb'//[^\r\n"]*(?<!\\)\\u+000[aAdD](?=[^\r\n]*;)')
_NAME_STRING = re.compile(rb'"([\w$]+)"')
_LISTING = re.compile(rb"\.class\s*\.getDeclared\w+s\b")
_PUBLIC_LISTING = re.compile(rb"(?<![\w$])[\w$]+\.class\.getMethods")
_ANY_LISTING = re.compile(rb"(?<!\.class)\.(getDeclared(?:Method|Field)s\()")
_BY_ANY_NAME = re.compile(rb'\.(getDeclared(?:Method|Field))\(\s*+(?!"[\w$]+"\s*[,)])')
_IMPLIED = {"method": ("public",), "field": ("public", "static", "final")}


class _RefusedError(Exception):
    """The file parses, but cannot be stored."""


def parse(path: str, content: bytes) -> Module:
    """Return the facts of a file, which have an `error` if it does not parse."""
    root = syntax.tree_of(content).root_node
    try:
        if root.has_error:
            raise _RefusedError(f"line {_first_error(root).start_point[0] + 1}: invalid syntax")
        if b"u000" in content and (match := _ESCAPED_LINE_END.search(content)):
            line = content.count(b"\n", 0, match.end()) + 1
            raise _RefusedError(f"line {line}: a Unicode escape ends a comment")
        return _FileReader(content).read(root)
    except _RefusedError as error:
        return {**empty_module(""), "error": str(error)}


def _first_error(node: "Node") -> "Node":
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


@cache
def _class_bodies() -> "Query":
    from tree_sitter import Query

    return Query(syntax.grammar(), "[(class_body) (interface_body) (enum_body)] @body")


class _FileReader:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._classes: list[JavaClass] = []
        # Each entry has a declaration, the index of its outer class and the variables in scope.
        self._pending: list[tuple[Node, int | None, dict[str, Type], bool]] = []

    def read(self, root: "Node") -> JavaModule:
        package, imports = "", []
        for node in root.named_children:
            kind = node.type
            if kind == "import_declaration":
                start, *rest = self._code(node)[0][len("import") : -1].split()
                imports.append(f"{start}{' ' * (start == 'static')}{''.join(rest)}")
            elif kind == "package_declaration":
                name = child_of(node, "scoped_identifier") or child_of(node, "identifier")
                package = "".join(text_of(name).split())
            elif kind in CLASS_KINDS:
                self._pending.append((node, None, {}, False))
            elif kind not in ("line_comment", "block_comment", "module_declaration"):
                raise _RefusedError(f"line {node.start_point[0] + 1}: code outside any class")
        for each in self._pending:
            self._add_class(*each)
        names = (name for each in self._classes for name in [each["name"], *each["members"]])
        if max(map(len, [package, *names])) > LONGEST_NAME:
            raise _RefusedError(f"a name is longer than {LONGEST_NAME:,} characters")
        module = cast("JavaModule", empty_module(package))
        module["classes"], module["imports"] = list(self._classes), imports
        if any(word in self._content for word in _REFLECTION):
            *before, _ = _LISTING.split(self._content)
            owners = [re.split(rb"[^\w$]", text[-200:])[-1] for text in before]
            found = {*_NAME_STRING.findall(self._content), *owners}
            if b"getSuperclass" not in self._content:  # A walk upwards finds a moved member too.
                found.update(_ANY_LISTING.findall(self._content))
                found.update(call + b"s(" for call in _BY_ANY_NAME.findall(self._content))
            module["reflects"] = sorted(map(decoded, found))
        if b".class.getMethods" in self._content:
            listings = map(decoded, _PUBLIC_LISTING.findall(self._content))
            module["reflects"] = sorted({*module.get("reflects", ()), *listings})
        return module

    def _add_class(
        self, node: "Node", outer: int | None, variables: dict[str, Type], is_local: bool
    ) -> None:
        index, around = len(self._classes), None if outer is None else self._classes[outer]
        kind = CLASS_KINDS.get(node.type, "class")
        inside = {child.type: child for child in node.children}
        name, modifiers = text_of(node.child_by_field_name("name")), self._modifiers(node)
        extends = self._after(inside.get("superclass"), "extends")
        if node.type == "object_creation_expression":
            name, extends = "<anonymous>", self._after(node.child_by_field_name("type"), "")
        elif node.type == "enum_constant" and around:
            name, extends = "<anonymous>", around["name"].rpartition(".")[2]
        if around:
            name = ".".join([around["name"], *[LOCAL] * is_local, name])
            if not is_local and around["kind"] == "interface":
                modifiers += ["public", "static"]
            elif kind != "class":
                modifiers.append("static")
        facts: JavaClass = {
            "name": name,
            "line": node.start_point[0] + 1,
            "step": 0,
            "bases": [],
            "members": {},
            "kind": kind,
            "start": node.start_byte,
            "modifiers": modifiers,
            "outer": outer,
            "parameters": self._after(inside.get("type_parameters"), ""),
            "extends": extends,
            "implements": self._after(inside.get("super_interfaces"), "implements")
            or self._after(inside.get("extends_interfaces"), "extends"),
            "fields_by_name": {},
            "constructors": [],
            "initialisers": [],
        }
        if LOCAL in name:
            facts["local"] = True
        self._classes.append(facts)
        variables = {} if "static" in modifiers else variables
        variables = variables | syntax.variables_in(facts["parameters"])
        if components := inside.get("formal_parameters"):
            for each in components.named_children:
                if component := text_of(each.child_by_field_name("name")):
                    facts["fields_by_name"][component] = {
                        "start": each.start_byte,
                        "code": f"{self._code(each)[0]};",
                        "modifiers": ["private", "final"],
                    }
        body = node.child_by_field_name("body") or inside["class_body"]
        self._add_members(body.named_children, index, variables)

    def _add_members(self, nodes: list["Node"], index: int, variables: dict[str, Type]) -> None:
        facts = self._classes[index]
        in_interface = facts["kind"] == "interface"
        for node in nodes:
            kind = node.type
            if kind in ("block_comment", "line_comment", "annotation_type_element_declaration"):
                continue
            if kind in CLASS_KINDS:
                self._pending.append((node, index, variables, False))
                continue
            if kind == "enum_body_declarations":
                self._add_members(node.named_children, index, variables)
                continue
            code, bare = self._code(node)
            if (b"new" in bare and _ANONYMOUS_END.search(bare)) or (
                b"}" in bare and (kind == "enum_constant" or _may_declare_class(bare))
            ):
                self._pending += [(each, index, variables, True) for each in _local_classes(node)]
            member: Code = {
                "start": node.start_byte,
                "code": code,
                "modifiers": self._modifiers(node),
            }
            if kind == "method_declaration":
                if in_interface and "private" not in member["modifiers"]:
                    member["modifiers"] += _IMPLIED["method"]
                self._add_method(node, member, bare, facts, variables)
            elif kind in ("field_declaration", "constant_declaration"):
                member["modifiers"] += _IMPLIED["field"] * in_interface
                for each in node.children_by_field_name("declarator"):
                    facts["fields_by_name"][text_of(each.child_by_field_name("name"))] = member
            elif kind.endswith("constructor_declaration"):
                facts["constructors"].append(member)
            elif kind == "enum_constant":
                member["modifiers"] += _IMPLIED["field"]
                name = text_of(node.child_by_field_name("name"))
                member["code"] = f"Object {name} = new {code}{'' if '(' in code else '()'};"
                facts["fields_by_name"][name] = member
            else:
                member["modifiers"] += ["static"] * (kind == "static_initializer")
                facts["initialisers"].append(member)

    def _add_method(
        self, node: "Node", code: Code, bare: bytes, owner: JavaClass, variables: dict[str, Type]
    ) -> None:
        field = node.child_by_field_name
        name, parameters, body = field("name"), field("parameters"), field("body")
        assert name and parameters
        if own := field("type_parameters"):
            in_scope = variables | syntax.variables_in(self._after(own, ""))
        else:
            in_scope = variables
        types = _parameter_types(self._content[parameters.start_byte : parameters.end_byte])
        erased = [_erased(head, in_scope) + rest for head, rest in types]
        key = f"{decoded(self._content[name.start_byte : name.end_byte])}({','.join(erased)})"
        first, last = node.start_point[0] + 1, node.end_point[0] + 1
        method = cast("JavaMethod", code)
        method["kind"], method["line"], method["end"] = "method", first, last
        method["lines"], method["size"] = last - first + 1, 1
        if body is None:
            method["modifiers"] += ["abstract"] * (owner["kind"] == "interface")
        elif body.named_child_count:
            text, comments = self._content[body.start_byte : body.end_byte], 0
            if len(bare) != node.end_byte - node.start_byte:
                comments = text.count(b"/*") + text.count(b"//")
                has_prefix = bare.startswith(self._content[node.start_byte : body.start_byte])
                start = body.start_byte - node.start_byte
                text = bare[start:] if has_prefix else _COMMENT.sub(_without_comment, text)
            # About half of the nodes are punctuation.
            method["size"] = max((body.descendant_count - comments) // 2, 1)
            if variables:
                text = _variable_pattern(tuple(variables)).sub(b"", text)
            if len(text := text.translate(None, b" \t\r\n\f")) > len(b"{}"):
                method["text"] = digest(text)
        owner["members"][key] = method

    def _code(self, node: "Node") -> tuple[str, bytes]:
        """Return a node's code without comments: as compact text, and as bytes."""
        bare = self._content[node.start_byte : node.end_byte]
        if b"//" in bare or b"/*" in bare:
            bare = _COMMENT.sub(_without_comment, bare)
        has_literal = b'"' in bare or b"'" in bare
        return decoded(bare if has_literal else b" ".join(bare.split())), bare

    def _after(self, node: "Node | None", keyword: str) -> str:
        return self._code(node)[0][len(keyword) :].strip() if node else ""

    def _modifiers(self, node: "Node") -> list[str]:
        first = node.child(0)
        if first is None or first.type != "modifiers":
            return []
        return list(_modifiers_in(self._content[first.start_byte : first.end_byte]))


def _without_comment(match: re.Match[bytes]) -> bytes:
    return b" " if match[0].startswith(b"/") else match[0]


def _may_declare_class(code: bytes) -> bool:
    has_word = b"class" in code or b"record" in code or b"enum" in code or b"interface" in code
    return has_word and bool(_LOCAL_KIND.search(code))


def _local_classes(member: "Node") -> list["Node"]:
    """List the classes that a member declares, without those inside them."""
    from tree_sitter import QueryCursor

    bodies = QueryCursor(_class_bodies()).captures(member).get("body", [])
    found, end = [], 0
    for body in sorted(bodies, key=lambda body: body.start_byte):
        if body.start_byte >= end and body.parent:
            found.append(body.parent)
            end = body.end_byte
    return found


@lru_cache(2**12)
def _modifiers_in(text: bytes) -> tuple[str, ...]:
    return syntax.modifiers_in(decoded(_COMMENT.sub(_without_comment, text)))


@lru_cache(2**14)
def _parameter_types(text: bytes) -> list[tuple[str, str]]:
    """List the name and the brackets of each parameter's type."""
    found = []
    tokens = syntax.type_in(decoded(_COMMENT.sub(_without_comment, text)))
    for parameter in syntax.parts(syntax.outermost(tokens)):
        names = [token for token in parameter if token not in ("final", "[]", "...")]
        if names[-1].rpartition(".")[2] != "this":
            brackets = "[]" * (parameter.count("[]") + parameter.count("..."))
            found.append(("".join(names[:-1]), brackets))
    return found


def _erased(name: str, variables: dict[str, Type]) -> str:
    for _ in variables:  # A bound may be another variable.
        if name not in variables:
            break
        name = (*variables[name], "Object")[0]
    return name


@lru_cache(2**8)
def _variable_pattern(names: tuple[str, ...]) -> re.Pattern[bytes]:
    # Looking back after the first letter lets the search skip ahead to it.
    choices = (rf"{re.escape(name)}(?<!\w{re.escape(name)})\b" for name in names)
    return re.compile("|".join(choices).encode())
