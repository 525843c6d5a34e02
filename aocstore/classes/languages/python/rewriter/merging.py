"""Makes one text of a member from its copies, with the fullest comments and docstring."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterable, Iterator, Sequence

from aocstore.classes.languages.python.normalising import FUNCTIONS, absolute, is_filler
from aocstore.classes.languages.python.rewriter import bodies, parameterising
from aocstore.classes.languages.python.rewriter.bodies import Block, Copy, Replacement
from aocstore.classes.languages.python.rewriter.importing import module_as_written
from aocstore.classes.languages.python.rewriter.source import Source, is_text
from aocstore.classes.languages.python.rewriter.workspace import Workspace
from aocstore.classes.model import comments
from aocstore.classes.model.hierarchy import ClassNode

# A bracket that ends its line, up to three lines with no last comma, and the closing bracket.
_WRAPPED = re.compile(
    r"^([^#\n]*[(\[{])\n((?:[^#\n]*[^#\n(\[{\\]\n){1,3}?)(?<!,\n)[ \t]*([)\]}].*)$", re.MULTILINE
)
_FROM = re.compile(rb"from[\s\\]*([\s\\.]+(?:(?!import\b)[^\s\\]+)?)")


def merged(work: Workspace, depth: str, unit: str) -> list[Block]:
    """Return the members as they will stand in their new class, in the order of one copy."""
    ranked = []
    for name in work.move.names:
        copy = _best_commented(work.copy(work.home.sources[name], name), work.copies(name))
        source, body, places = copy.source, copy.owner.body, copy.places
        changes, facts = _replacements(work, copy), work.model.members[name]
        is_field = (
            facts["kind"] == "value"
            and "reads" not in facts
            and not any(isinstance(each, FUNCTIONS) for each in copy.statements)
        )
        # Overloads that the model lacks go before its definition.
        ranks = work.copy(work.model, name).places
        for place, rank in zip(
            places, (ranks[:1] * len(places) + ranks)[-len(places) :], strict=True
        ):
            text = _text_of(copy, place, changes)
            if bodies.body_indent(source, copy.owner) != (depth, unit):
                text = bodies.reindented(text, depth, unit)
            gain = len(bodies.body_indent(source, copy.owner)[0]) - len(depth)
            text = _rejoined(work, text, gain)
            is_tight = place > 0 and not source.blanks(source.span(body, place)[0] - 1, -1)
            joins = is_tight and (is_field or place != places[0])
            ranked.append((not is_field, rank, Block(name, text, is_field, joins)))
    blocks = [block for _, _, block in sorted(ranked, key=lambda each: each[:2])]
    return [*parameterising.declarations(work, depth, unit), *blocks]


def complete(work: Workspace, target: ClassNode) -> None:
    """Give the copies that stay their attributes for constants, and the others' explanations."""
    source, edits = work.source(target.module), []
    for copy in (work.copy(target, name) for name in work.move.names):
        changes = _replacements(work, copy)
        for place in copy.places if changes else ():
            text = _rejoined(work, _text_of(copy, place, changes), 0)
            edits.append(source.edit(*copy.span(place), text))
    source.change(edits)


def _rejoined(work: Workspace, text: str, gain: int) -> str:
    """Join wrapped lines that fit now that they are `gain` columns, or a literal, shorter."""
    width = work.source(work.module).width
    names = [name for each in work.move.constant_names.values() for name in each]

    def join(found: re.Match[str]) -> str:
        line = found[1] + " ".join(map(str.strip, found[2].splitlines())) + found[3]
        has_shrunk = len(line) + gain > width or any(name in found[2] for name in names)
        return line if len(line) <= width and has_shrunk else found[0]

    if (joined := _WRAPPED.sub(join, text)) == text:
        return text
    with warnings.catch_warnings(action="ignore"):  # The lines may have been those of a string.
        old, new = (ast.dump(ast.parse(f"if 1:\n{each}")) for each in (text, joined))
    return joined if new == old else text


def _replacements(work: Workspace, copy: Copy) -> list[Replacement]:
    """List what must change in the copy that stands for them all."""
    return [
        *_fuller_docstrings(copy, work.copies(copy.name), replace=not work.move.stays),
        *_other_comments(work, copy),
        *_documentation_of_overrides(work, copy),
        *_moved_imports(copy, work.source(work.module)),
        *_inner_imports(work, copy),
        *parameterising.read_from_self(copy, work.move),
    ]


def _other_comments(work: Workspace, copy: Copy) -> Iterator[Replacement]:
    """Add the comments that only other copies have."""
    others = [each for each in work.copies(copy.name) if each.owner is not copy.owner]
    for at, text in comments.carried(_commented(copy), map(_commented, others)):
        yield at, at, text


def _documentation_of_overrides(work: Workspace, copy: Copy) -> Iterator[Replacement]:
    """Keep, as a comment, what only the docstrings of the deleted overrides say."""
    if work.move.stays:
        texts = {each.owner.name: _docstrings(each) for each in work.copies(copy.name)}
        kept = _docstrings(copy) or max(texts.values(), key=lambda t: len(re.findall(r"\w+", t)))
        line = copy.source.first_line(copy.statements[0])
        at, depth = copy.source.offset(line), copy.source.indent(line)
        lines = (each.replace("\0", "").rstrip() for each in comments.unsaid(kept, texts))
        if text := "".join(f"{depth}# {each}\n" for each in lines):
            yield at, at, text


def _docstrings(copy: Copy) -> str:
    functions = (each for each in copy.definitions if isinstance(each, FUNCTIONS))
    return "\n\n".join(filter(None, map(ast.get_docstring, functions)))


def _commented(copy: Copy) -> comments.Commented:
    source, found = copy.source, []
    for place in copy.places:
        first = bodies.member_span(source, copy.owner.body, place)[0]
        for token in tokenize.generate_tokens(io.StringIO(source.text(*copy.span(place))).readline):
            if token.type == tokenize.COMMENT:
                line = first + token.start[0] - 1
                column = len(source.line(line)[: token.start[1]].encode())
                found.append((source.offset(line, column), token.string))
    nodes = (node for each in copy.definitions for node in ast.walk(each))
    statements = [each for each in nodes if isinstance(each, ast.stmt) and not is_filler(each)]
    starts = [source.offset(source.first_line(each), each.col_offset) for each in statements]
    return comments.Commented(source.content, sorted(starts), found)


def _best_commented(typed: Copy, copies: Iterable[Copy]) -> Copy:
    """Choose, among the copies with the annotations of `typed`, the one that explains the most."""

    def length(copy: Copy) -> int:
        text = "".join(copy.source.text(*copy.span(place)) for place in copy.places)
        is_value = not isinstance(copy.statements[0], FUNCTIONS)
        return sum(map(len, re.findall(r'#.*|"""[^"]*"""' if is_value else "#.*", text)))

    wanted = _annotations(typed)
    return max([typed, *(each for each in copies if _annotations(each) == wanted)], key=length)


def _annotations(copy: Copy) -> list[list[str]]:
    return [list(map(ast.dump, annotations(each))) for each in copy.statements]


def annotations(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if note := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield note


def _fuller_docstrings(copy: Copy, copies: Sequence[Copy], replace: bool) -> Iterator[Replacement]:
    """Give each function the longest docstring of its copies, or without `replace` a first one."""
    source = copy.source
    for at, function in enumerate(copy.definitions):
        if not isinstance(function, FUNCTIONS):
            continue
        others = [(each.source, twin) for each in copies for twin in each.definitions[at : at + 1]]
        holder, fullest = max(others, key=lambda other: _docstring_length(other[1]))
        own = _docstring_length(function)
        if _docstring_length(fullest) <= own or (own and not replace):
            continue
        assert isinstance(fullest, FUNCTIONS)
        first, docstring = function.body[0], fullest.body[0]
        is_inline = not source.starts_line(first)
        depth = source.indent(source.first_line(first)) + source.unit() * is_inline
        old_depth = re.escape(holder.indent(docstring.lineno))
        text = re.sub(f"\n{old_depth}(?=.)", f"\n{depth}", holder.segment(docstring))
        if is_text(first):
            yield source.start(first), source.end(first), text
        elif is_inline:
            start = source.start(first)
            yield len(source.content[:start].rstrip()), start, f"\n{depth}{text}\n{depth}"
        else:
            line = source.first_line(first)
            while source.is_comment(line - 1) or source.blanks(line - 1, -1):
                line -= 1
            yield source.offset(line), source.offset(line), f"{depth}{text}\n"


def _docstring_length(statement: ast.stmt) -> int:
    text = ast.get_docstring(statement) if isinstance(statement, FUNCTIONS) else None
    return len(re.findall(r"\w+", text or ""))


def _moved_imports(copy: Copy, home: Source) -> Iterator[Replacement]:
    """Make the relative imports inside a member reach the same modules from `home`."""
    source = copy.source
    if source.package != home.package:
        for node in (node for each in copy.statements for node in ast.walk(each)):
            if isinstance(node, ast.ImportFrom) and node.level:
                found = _FROM.match(source.content, source.start(node))
                assert found
                module = module_as_written(home, absolute(source.package, node))
                gap = " " * found[0][-1:].isspace()
                yield found.start(), found.end(), f"from {module}{gap}"


def _inner_imports(work: Workspace, copy: Copy) -> Iterator[Replacement]:
    """Start each function with the imports that would close a cycle at the top of the module."""
    source = copy.source
    for function in (each for each in copy.definitions if isinstance(each, FUNCTIONS)):
        used = {getattr(node, "id", "") for node in ast.walk(function)}
        first = function.body[is_text(function.body[0])]
        line = source.first_line(first)
        for each in work.home.imports:
            if each.inside and (each.alias or each.name) in used:
                if source.starts_line(first) or line < first.lineno:
                    yield source.offset(line), source.offset(line), f"{source.indent(line)}{each}\n"
                else:
                    yield source.start(first), source.start(first), f"{each}; "


def _text_of(copy: Copy, place: int, replacements: Iterable[Replacement]) -> str:
    """Return the lines of one of a member's statements, with those replacements that are in it."""
    (done, stop), parts = copy.span(place), []
    for start, end, text in sorted(replacements):
        if done <= start < stop:
            parts += [copy.source.text(done, start), text]
            done = end
    return "".join([*parts, copy.source.text(done, stop)])
