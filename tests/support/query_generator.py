"""Generates random graphs and queries from a small vocabulary, so that patterns match and types are mixed."""

from random import Random

XSD = "http://www.w3.org/2001/XMLSchema#"
NODES = [f"<http://e.org/n{index}>" for index in range(6)]
STRINGS = ['""', '"a"', '"ab"', '"ERG"', '"go-PST"', '"ǰaß İΣ"', r'"x\"\t\\y\n"', '"1"', '"ñERG ٣"']
TAGGED_STRINGS = ['"a"@en', '"a"@tr', '"ab"@en', '"ERG"@en-GB', '""@en', '"go-PST"@en']
INTEGERS = [f'"{text}"^^<{XSD}integer>' for text in ("0", "1", "2", "-3", "07", "100")]
DECIMALS = [f'"{text}"^^<{XSD}decimal>' for text in ("0", "1.0", "0.50", "-2.5", "0.333333", "100")]
BOOLEANS = [f'"{text}"^^<{XSD}boolean>' for text in ("true", "false", "1")]
OTHERS = [f'"1"^^<{XSD}double>', f'"2.5"^^<{XSD}float>', f'"x"^^<{XSD}integer>', f'"2020-01-01"^^<{XSD}date>']
TERMS = NODES + STRINGS + TAGGED_STRINGS + INTEGERS + DECIMALS + BOOLEANS + OTHERS
# Each predicate has the objects of one variable's usual type.
OBJECTS = {
    "gg:p": NODES,
    "gg:q": NODES,
    "gg:string": STRINGS,
    "gg:text": STRINGS + TAGGED_STRINGS,
    "gg:integer": INTEGERS,
    "gg:decimal": DECIMALS,
    "gg:number": INTEGERS + DECIMALS,
    "gg:boolean": BOOLEANS,
    "gg:any": TERMS,
}
NODE_VARIABLES = ["?a", "?b", "?c"]
ABSENT_TERMS = ["<http://e.org/absent>", '"absent"', "42", "gg:p"]
REGEXES = [
    *("a", "^a", "b$", "^$", "(a|go)-?", "[A-Z]+", "[^a-z]", "erg", "a.", "E{1,2}", r"\\.", "(", "a*", "σ"),
    *(r"\\bERG\\b", r"\\w+$", r"\\d", r"[\\w-]{3}", r"\\s", r"\\W", r"\\p{Lu}", r"a\\b.", "[a-z&&b]", "(?i)E"),
]
UNARY_FUNCTIONS = "STR LANG DATATYPE isIRI isBlank isLiteral isNumeric ! xsd:integer xsd:decimal xsd:double xsd:string"


def generate_graph(random: Random) -> str:
    """Return N-Triples, which can have duplicate lines."""
    return "".join(
        f"{random.choice(NODES)} <https://w3id.org/glossgraph#{predicate[3:]}> {random.choice(objects)} .\n"
        for predicate, objects in OBJECTS.items()
        for _ in range(random.randint(6, 18))
    )


def generate_single_valued_graph(random: Random) -> str:
    """Return N-Triples in which a node has at most one value of each predicate, and gg:q also one subject."""
    return "".join(
        f"{subject} <https://w3id.org/glossgraph#{predicate[3:]}> {value} .\n"
        for predicate, objects in OBJECTS.items()
        for subject, value in zip(
            random.sample(NODES, 5),
            random.sample(objects, 5) if predicate == "gg:q" else random.choices(objects, k=5),
            strict=True,
        )
    )


class QueryGenerator:
    """Generates valid queries. Expressions mostly use the variables that occur earlier in the query."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._variables: list[str] = []

    def generate_query(self) -> tuple[str, bool]:
        """Return a query, and whether the order of its solutions is fully determined."""
        if self._is_chosen(0.05):
            return f"ASK {self._generate_group(2)}", False
        return self._generate_select(2)

    def _is_chosen(self, probability):
        return self._random.random() < probability

    def _choose(self, *options):
        return self._random.choice(options)

    def _create_variable(self):
        self._variables.append(f"?v{len(self._variables)}")
        return self._variables[-1]

    def _choose_variable(self, *preferred_names):
        preferred = [variable for variable in self._variables if variable[1:] in preferred_names]
        return self._choose(*(preferred if preferred and self._is_chosen(0.8) else self._variables or ["?unbound"]))

    def _generate_select(self, depth):
        pattern, modifiers = self._generate_group(depth), ""
        columns = sorted({self._choose_variable() for _ in range(3)})
        if self._is_chosen(0.35):
            columns = columns[: self._choose(0, 1, 1, 2)]
            modifiers = f"GROUP BY {' '.join(columns)}" * bool(columns)
            modifiers += f" HAVING (COUNT(*) > {self._choose(0, 1)})" * self._is_chosen(0.2)
            computed = [self._generate_aggregate() for _ in range(self._choose(1, 2))]
        elif self._is_chosen(0.25):
            return f"SELECT {'DISTINCT' * self._is_chosen(0.3)} * {pattern}", False
        else:
            computed = [self._generate_expression(2) for _ in range(self._choose(0, 1, 2))]
        aliases = [self._create_variable() for _ in computed]
        items = [*columns, *(f"({expression} AS {alias})" for expression, alias in zip(computed, aliases, strict=True))]
        if is_ordered := self._is_chosen(0.3):
            # Equal numbers of different datatypes are tied.
            keys = [f"{self._choose('ASC', 'DESC')}({name}) DATATYPE({name})" for name in aliases + columns]
            modifiers += f" ORDER BY {' '.join(keys)} {self._choose('', '', 'LIMIT 3', 'LIMIT 2 OFFSET 1', 'OFFSET 2')}"
        return f"SELECT {'DISTINCT' * self._is_chosen(0.3)} {' '.join(items)} {pattern} {modifiers}", is_ordered

    def _generate_aggregate(self):
        distinct = "DISTINCT " * self._is_chosen(0.3)
        return self._choose(
            lambda: "COUNT(*)",
            lambda: f"COUNT({distinct}{self._generate_expression(self._choose(0, 0, 1))})",
            lambda: f"{self._choose('SUM', 'AVG')}({distinct}{self._generate_number(1)})",
            lambda: f"{self._choose('MIN', 'MAX')}({self._choose_variable('a', 'text', 'integer', 'decimal')}) = 1",
            lambda: f"STR({self._choose('MIN', 'MAX')}({self._generate_expression(0)}))",
            # The order of a concatenation and the choice of a sample are not defined.
            lambda: f'STRLEN(GROUP_CONCAT({distinct}{self._generate_string(1)}; SEPARATOR = ", "))',
            lambda: f"LANG(GROUP_CONCAT({self._generate_string(0)}))",
            lambda: f"COALESCE(sameTerm(SAMPLE({self._choose_variable()}), gg:none), 0)",
        )()

    def _generate_group(self, depth):
        elements = [self._generate_element(depth if index else 0) for index in range(self._choose(1, 2, 2, 3))]
        if self._is_chosen(0.15):
            elements.insert(0, self._generate_element(depth))
        if self._is_chosen(0.35):
            elements.append(f"FILTER ({self._generate_condition(depth)})")
        return f"{{ {' '.join(elements)} }}"

    def _generate_element(self, depth):
        if not depth or self._is_chosen(0.4):
            return self._generate_triple()
        return self._choose(
            lambda: f"OPTIONAL {self._generate_group(depth - 1)}",
            lambda: f"OPTIONAL {self._generate_group(depth - 1)}",
            lambda: f"{self._generate_group(depth - 1)} UNION {self._generate_group(depth - 1)}",
            lambda: self._generate_group(depth - 1),
            lambda: f"MINUS {self._generate_group(depth - 1)}",
            lambda: f"FILTER {self._choose('', 'NOT')} EXISTS {self._generate_group(depth - 1)}",
            lambda: f"BIND ({self._generate_expression(2)} AS {self._create_variable()})",
            lambda: f"{{ {self._generate_select(depth - 1)[0]} }}",
            self._generate_values,
        )()

    def _generate_values(self):
        variables = self._random.sample(["?a", "?text", "?number"], self._choose(1, 2))
        self._variables += variables
        choices = [
            [*OBJECTS.get(f"gg:{variable[1:]}", NODES), "UNDEF", self._choose(*ABSENT_TERMS)] for variable in variables
        ]
        rows = [f"({' '.join(self._choose(*terms) for terms in choices)})" for _ in range(self._choose(0, 1, 3, 5))]
        return f"VALUES ({' '.join(variables)}) {{ {' '.join(rows)} }}"

    def _generate_triple(self):
        predicate = self._choose(*OBJECTS, "gg:p", "gg:q")
        subject = self._choose(*NODE_VARIABLES, "?a", "?a", "?a", "?b", self._choose(*NODES, "[]", ABSENT_TERMS[0]))
        value = self._choose(*NODE_VARIABLES) if OBJECTS[predicate] is NODES else f"?{predicate[3:]}"
        if self._is_chosen(0.15):
            value = self._choose(*OBJECTS[predicate], self._choose(*ABSENT_TERMS), "?any")
        if self._is_chosen(0.2):
            predicate = self._choose("?predicate", f"{self._generate_path(1)}/{predicate}", self._generate_path(2))
        self._variables += [term for term in (subject, predicate, value) if term[0] == "?"]
        return f"{subject} {predicate} {value} ."

    def _generate_path(self, depth):
        if not depth or self._is_chosen(0.2):
            return self._choose("gg:p", "gg:q", "gg:p", "gg:q", "gg:any", "gg:absent")
        template = self._choose("({})*", "({})+", "({})?", "(^({}))", "({}/{})", "({}|{})")
        return template.format(self._generate_path(depth - 1), self._generate_path(depth - 1))

    def _generate_expression(self, depth):
        if not depth:
            return self._choose_variable() if self._is_chosen(0.8) else self._choose(*TERMS, *ABSENT_TERMS)
        return self._choose(
            lambda: self._generate_condition(depth),
            lambda: self._generate_number(depth),
            lambda: self._generate_string(depth),
            lambda: f"{self._choose(*UNARY_FUNCTIONS.split())}({self._generate_expression(depth - 1)})",
            lambda: "IF({}, {}, {})".format(
                self._generate_condition(0), *map(self._generate_expression, (depth - 1, 0))
            ),
            lambda: f"COALESCE({self._generate_expression(depth - 1)}, {self._generate_expression(0)})",
        )()

    def _generate_condition(self, depth):
        inner = max(0, depth - 1)
        generate = self._choose(self._generate_expression, self._generate_number, self._generate_string)
        comparison = f"({generate(inner)} {self._choose('=', '!=', '<', '<=', '>', '>=')} {generate(0)})"
        if not depth:
            return self._choose(comparison, f"BOUND({self._choose_variable()})", self._choose_variable("boolean"))
        flags = self._choose("", "", ', "i"', ', "sm"', ', "x"')
        return self._choose(
            lambda: comparison,
            lambda: f"({self._generate_condition(inner)} {self._choose('&&', '||')} {self._generate_condition(inner)})",
            lambda: f"(!({self._generate_condition(inner)}))",
            lambda: f"({generate(0)} {self._choose('IN', 'NOT IN')} ({generate(0)}, {generate(0)}))",
            lambda: f"sameTerm({generate(inner)}, {generate(0)})",
            lambda: f'REGEX({self._generate_string(inner)}, "{self._choose(*REGEXES)}"{flags})',
            lambda: "{}({}, {})".format(
                self._choose("CONTAINS", "STRSTARTS", "STRENDS"), *map(self._generate_string, (inner, 0))
            ),
            lambda: f'LANGMATCHES(LANG({self._generate_string(0)}), "{self._choose("en", "*", "EN-gb", "")}")',
            lambda: f"EXISTS {self._generate_group(0)}",
        )()

    def _generate_number(self, depth):
        if not depth or self._is_chosen(0.3):
            variable = self._choose_variable("integer", "decimal", "number")
            return self._choose(variable, variable, self._choose(*INTEGERS, *DECIMALS, "2", "-1", "0.25", "1e0"))
        return self._choose(
            lambda: f"({self._generate_number(depth - 1)} {self._choose(*'+-*/')} {self._generate_number(depth - 1)})",
            lambda: f"({self._generate_number(0)} {self._choose(*'+-*/')} {self._generate_number(0)} - 1)",
            lambda: f"{self._choose('ABS', 'ROUND', 'CEIL', 'FLOOR', '-')}({self._generate_number(depth - 1)})",
            lambda: f"STRLEN({self._generate_string(depth - 1)})",
        )()

    def _generate_string(self, depth):
        if not depth or self._is_chosen(0.3):
            variable = self._choose_variable("string", "text")
            return self._choose(
                variable, variable, f"STR({self._choose_variable()})", self._choose(*STRINGS, *TAGGED_STRINGS)
            )
        text = self._generate_string(depth - 1)
        return self._choose(
            lambda: f"{self._choose('LCASE', 'UCASE', 'STR', 'ENCODE_FOR_URI')}({text})",
            lambda: f"{self._choose('CONCAT', 'STRBEFORE', 'STRAFTER')}({text}, {self._generate_string(0)})",
            lambda: f"SUBSTR({text}, {self._generate_number(0)}{self._choose('', ', 1', ', 0', ', -1')})",
            lambda: f'REPLACE({text}, "{self._choose(*REGEXES)}", "{self._choose("", "x", "[$0]", "$1")}")',
        )()
