"""Convert a term back to derivation syntax, for error messages."""

from regbook.derive.semantics.terms import Term

MAX_LENGTH = 60
INFIX_OPERATORS = {"add": " + ", "mul": "*", "div": "/", "pow": "^"}


def quote_term(term: Term) -> str:
    text = _format_term(term)
    return f"`{text}`" if len(text) <= MAX_LENGTH else f"`{text[:MAX_LENGTH]}...`"


def _format_term(term: Term) -> str:
    args = term.args
    match term.op:
        case op if op in INFIX_OPERATORS:
            operands = (_format_operand(arg, op) for arg in args)
            return INFIX_OPERATORS[op].join(operands).replace("+ -", "- ")
        case "neg" | "omit":
            return "-" + _format_operand(args[0], "mul")
        case "transpose":
            return _format_operand(args[0], "pow") + ".T"
        case "entry" | "without":
            return f"{_format_operand(args[0], 'pow')}[{_format_list(args[1:])}]"
        case "use":
            return term.name + (f"[{_format_list(args[1:])}]" if args[1:] else "")
        case "call" | "Corr":
            return f"{term.name}({_format_list(args[1:])})"
        case "apply":
            return f"{term.name}{'prime' * int(term.kind)}({_format_list(args)})"
        case "shift":
            return args[0].name + term.name
        case "sized" | "index_value" | "remainder":
            return _format_term(args[0])
        case "event" | "condition":
            return f" {term.name} ".join(map(_format_term, args))
    if term.op == "symbol" or not args:
        return term.name or term.op
    return f"{term.op}({_format_list(args)})"


def _format_operand(term: Term, parent_op: str) -> str:
    is_compound = term.op in INFIX_OPERATORS and parent_op in ("pow", "div")
    text = _format_term(term)
    return f"({text})" if (term.op == "add" != parent_op) or is_compound else text


def _format_list(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(_format_term, terms))
