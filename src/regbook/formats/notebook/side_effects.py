"""A conservative, static test of whether a cell changes state other than by binding names."""

import ast
from collections.abc import Iterable

# Calls that change their receiver, an argument, the random state or the world outside Python.
STATEFUL_NAMES = frozenset(
    """
    add append clear discard extend insert pop popitem popleft remove reverse setdefault sort update
    next send read readline readlines write writelines write_text write_bytes open savefig
    fit_transform partial_fit set_params enable register set_option seterr set_printoptions
    random seed shuffle permutation choice choices sample integers randint normal standard_normal
    uniform binomial poisson exponential rvs runif rnorm mvrnorm
    exec eval globals locals vars setattr delattr get_ipython
    """.split()  # noqa: SIM905
)
# Every use of an object that one of these returns can advance it.
ITERATOR_CONSTRUCTORS = frozenset(
    """
    default_rng Generator RandomState Random RRandom
    iter count cycle enumerate filter map reversed zip open
    """.split()  # noqa: SIM905
)
MUTATING_KEYWORDS = frozenset({"inplace", "out"})
DISPLAY_FUNCTIONS = ("print", "display", "assert")  # prefixes, for `assert_allclose` and others
LITERALS = (ast.Constant, ast.Dict, ast.List, ast.Set, ast.DictComp, ast.ListComp, ast.SetComp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class SideEffectAnalysis:
    def __init__(self, trees: Iterable[ast.Module]) -> None:
        """Find the stateful variables and functions that `trees`, a page's cells, define."""
        nodes = [node for tree in trees for node in ast.walk(tree)]
        self.functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        self.stateful_names = set(STATEFUL_NAMES)
        previous_count = 0
        while previous_count < len(self.stateful_names):
            previous_count = len(self.stateful_names)
            for node in nodes:
                self.stateful_names |= self._find_stateful_bindings(node)

    def has_side_effects(self, scope: ast.AST, displayed: ast.AST | None = None) -> bool:
        """`displayed` is the statement, if any, whose value the cell displays."""
        local_names = _find_fresh_names(scope)
        for node in ast.walk(scope):
            match node:
                case ast.Import() | ast.ImportFrom() | ast.Global() | ast.Nonlocal() | ast.Yield():
                    return True
                case ast.keyword(arg=keyword) if keyword in MUTATING_KEYWORDS:
                    return True
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.AugAssign():
                    pass
                case ast.Subscript(ctx=ast.Store() | ast.Del()):
                    pass
                case ast.Name(id=name) | ast.Attribute(attr=name) if name in self.stateful_names:
                    if self._is_constructor_prefix(scope, node):
                        continue
                case ast.Expr(value=ast.Call() as call) if node is not displayed:
                    # A call whose result is discarded is made for its effect.
                    name = _get_called_name(call)
                    if name in self.functions or name.startswith(DISPLAY_FUNCTIONS):
                        continue
                case _:
                    continue
            owner = _find_owner(node)
            if not (_is_fresh(owner) or (isinstance(owner, ast.Name) and owner.id in local_names)):
                return True
        return False

    def _is_constructor_prefix(self, scope: ast.AST, node: ast.AST) -> bool:
        """Return whether `node` is the `np.random` of `np.random.default_rng`, or similar."""
        return any(
            isinstance(parent, ast.Attribute)
            and parent.value is node
            and parent.attr in ITERATOR_CONSTRUCTORS
            for parent in ast.walk(scope)
        )

    def _find_stateful_bindings(self, node: ast.AST) -> set[str]:
        if isinstance(node, DEFINITIONS):
            return {node.name} if self.has_side_effects(node) else set()
        if isinstance(node, ast.ImportFrom) and "random" in (node.module or ""):
            return {alias.asname or alias.name for alias in node.names}
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            values = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
            if any(map(self._is_stateful_value, values)):
                names = (child for child in ast.walk(node) if isinstance(child, ast.Name))
                return {name.id for name in names if isinstance(name.ctx, ast.Store)}
        return set()

    def _is_stateful_value(self, value: ast.AST | None) -> bool:
        match value:
            case ast.Call():
                return _get_called_name(value) in ITERATOR_CONSTRUCTORS
            case ast.Name(id=name) | ast.Attribute(attr=name):
                return name in self.stateful_names
            case ast.Lambda():
                return self.has_side_effects(value)
        return isinstance(value, ast.GeneratorExp)


def _get_called_name(call: ast.Call) -> str:
    match call.func:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _find_owner(node: ast.AST) -> ast.AST:
    """Return the expression whose object the statement, call or assignment target changes."""
    match node:
        case ast.Expr(value=ast.Call(func=inner)) | ast.AugAssign(target=inner):
            return _find_owner(inner)
        case ast.Attribute(value=inner) | ast.Subscript(value=inner):
            return inner
    return node


def _is_fresh(value: ast.AST) -> bool:
    """Return whether `value` creates an object that shares no state with an existing one."""
    if isinstance(value, ast.Call):
        name = _get_called_name(value)
        has_literal_seed = all(isinstance(argument, ast.Constant) for argument in value.args)
        is_constructor = name in ITERATOR_CONSTRUCTORS - {"open"} and not value.keywords
        return name == "copy" or (is_constructor and has_literal_seed)
    return isinstance(value, LITERALS)


def _find_fresh_names(scope: ast.AST) -> set[str]:
    """Return the names that `scope` binds to fresh objects before any other statement uses them."""
    fresh_targets, seen_names = set(), set[str]()
    body = getattr(scope, "body", None)
    for statement in body if isinstance(body, list) else ():
        match statement:
            case ast.Assign(targets=[ast.Name() as target], value=value) if _is_fresh(value):
                if target.id not in seen_names:
                    fresh_targets.add(target)
        seen_names |= {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    incremented = {node.target for node in ast.walk(scope) if isinstance(node, ast.AugAssign)}
    rebound_names = {
        node.id
        for node in ast.walk(scope)
        if isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Store)
        and node not in fresh_targets | incremented
    }
    return {target.id for target in fresh_targets} - rebound_names
