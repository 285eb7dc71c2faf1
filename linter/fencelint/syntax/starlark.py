"""The calls that a Starlark file makes, found by evaluating its data and loops. Nothing is executed."""

import ast
import warnings
from collections import ChainMap
from collections.abc import Iterator, MutableMapping

from fencelint.source import limits
from fencelint.source.errors import ParseError, Unchecked
from fencelint.source.records import Record
from fencelint.source.text import Source, Span
from fencelint.syntax.nodes import MISSING, Node, check_nesting

_Names = MutableMapping[str, Node]
_BUILT_IN = {"len", "list", "dict", "range", "sorted", "str", "zip", "enumerate", "print", "tuple", "fail"}


class Call(Record):
    name: str
    arguments: list[Node]
    keywords: dict[str, Node]
    span: Span


def parse_starlark(source: Source) -> Iterator[Call | Unchecked]:
    """Calls to functions that the file does not define, and the statements that could not be followed."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(source.text)
    except (SyntaxError, ValueError) as error:
        line = min(getattr(error, "lineno", None) or 1, len(source.line_starts))
        raise ParseError(getattr(error, "msg", str(error)), source.line_span(line)) from error
    except (RecursionError, MemoryError) as error:
        raise Unchecked("it nests too deeply", source.line_span(1)) from error
    evaluator = _Evaluator(source)
    for statement in module.body:
        try:
            evaluator.run([statement], evaluator.globals, 0)
        except Unchecked as gap:
            yield gap
            if evaluator.steps > limits.EXPANDED_VALUES:
                break
    yield from evaluator.calls


class _Evaluator:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.globals: _Names = {}
        self.functions: dict[str, ast.FunctionDef] = {}
        self.calls: list[Call] = []
        self.steps = 0
        self._is_ascii = source.text.isascii()

    def span(self, node: ast.stmt | ast.expr) -> Span:
        def offset(line: int, byte: int) -> int:
            if not self._is_ascii:
                byte = len(self.source.line_span(line).text.encode()[:byte].decode(errors="ignore"))
            return self.source.line_starts[line - 1] + byte

        end = offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.source.span(offset(node.lineno, node.col_offset), end)

    def spend(self, steps: int, span: Span) -> None:
        self.steps += steps
        if self.steps > limits.EXPANDED_VALUES:
            raise Unchecked(f"it expands to more than the limit of {limits.EXPANDED_VALUES:,} values", span)

    def unknown(self, node: ast.stmt | ast.expr) -> Unchecked:
        return Unchecked("it computes a value in a way that fencelint does not follow", self.span(node).first_line())

    def run(self, body: list[ast.stmt], names: _Names, depth: int) -> Node | None:
        for statement in body:
            self.spend(1, self.span(statement))
            match statement:
                case ast.Expr(value):
                    self.evaluate(value, names, depth)
                case ast.Assign([target], value):
                    self.bind(target, self.evaluate(value, names, depth), names)
                case ast.FunctionDef():
                    self.functions[statement.name] = statement
                case ast.For(target, items, block):
                    for item in self.iterate(items, names, depth):
                        self.bind(target, item, names)
                        self.run(block, names, depth + 1)
                case ast.Return(value):
                    return self.evaluate(value, names, depth) if value else MISSING
                case ast.Pass():
                    pass
                case _:
                    raise self.unknown(statement)
        return None

    def iterate(self, expression: ast.expr, names: _Names, depth: int) -> list[Node]:
        items = self.evaluate(expression, names, depth + 1)
        if not isinstance(items.value, list):
            raise self.unknown(expression)
        self.spend(len(items.elements), items.span)
        return items.elements

    def bind(self, target: ast.expr, value: Node, names: _Names) -> None:
        if isinstance(target, ast.Name):
            names[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List) and len(target.elts) == len(value.elements):
            for inner, element in zip(target.elts, value.elements, strict=True):
                self.bind(inner, element, names)
        else:
            raise self.unknown(target)

    def evaluate(self, expression: ast.expr, names: _Names, depth: int) -> Node:
        span = self.span(expression)
        check_nesting(depth, span)
        self.spend(1, span)

        def inner(child: ast.expr, scope: _Names = names) -> Node:
            return self.evaluate(child, scope, depth + 1)

        match expression:
            case ast.Constant(value):
                return Node(value, span)
            case ast.List(items) | ast.Tuple(items):
                return Node([inner(item) for item in items], span)
            case ast.Name(name) if name in names:
                return names[name]
            case ast.FormattedValue(value):
                return inner(value)
            case ast.JoinedStr(pieces):
                return self.joined([inner(piece) for piece in pieces], expression)
            case ast.BinOp(left, ast.Add(), right):
                return self.joined([inner(left), inner(right)], expression)
            case ast.ListComp(element, [ast.comprehension(target, items, [])]):
                scope, results = ChainMap({}, names), []
                for item in self.iterate(items, names, depth):
                    self.bind(target, item, scope)
                    results.append(inner(element, scope))
                return Node(results, span)
            case ast.Call(ast.Name(name), arguments, keywords) if name not in _BUILT_IN:
                if all(keyword.arg for keyword in keywords):
                    named = {keyword.arg or "": inner(keyword.value) for keyword in keywords}
                    return self.call(Call(name, [inner(argument) for argument in arguments], named, span), depth)
        raise self.unknown(expression)

    def joined(self, parts: list[Node], expression: ast.expr) -> Node:
        span = self.span(expression)
        self.spend(sum(len(part.elements) + len(part.text) // 10 for part in parts), span)
        if all(isinstance(part.value, str) for part in parts):
            return Node("".join(part.text for part in parts), span)
        if all(isinstance(part.value, list) for part in parts):
            return Node([element for part in parts for element in part.elements], span)
        raise self.unknown(expression)

    def call(self, call: Call, depth: int) -> Node:
        function = self.functions.get(call.name)
        if function is None:
            self.calls.append(call)
            return MISSING
        parameters = [parameter.arg for parameter in function.args.args]
        defaults = [self.evaluate(default, self.globals, depth + 1) for default in function.args.defaults]
        local = dict(zip(reversed(parameters), reversed(defaults), strict=False))
        local |= dict(zip(parameters, call.arguments, strict=False)) | call.keywords
        return self.run(function.body, ChainMap(local, self.globals), depth + 1) or MISSING
