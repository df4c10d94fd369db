// CEL's syntax, plus Python's `and`, `or`, `not`, `not in` and chained comparisons.
// No rule parses an operand twice, so time is linear. ast.ts describes the nodes.

{{
  const simpleEscapes = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
}}

{
  const depths = new WeakMap();

  function nest(node, children) {
    const depth = 1 + children.reduce((most, child) => Math.max(most, depths.get(child) ?? 0), 0);
    if (depth > options.maxDepth) options.tooDeep();
    depths.set(node, depth);
    return node;
  }

  function node(kind, fields, children, { start, end } = range()) {
    return nest({ kind, ...fields, start, end }, children);
  }

  function leaf(kind, fields) {
    const { start, end } = range();
    return { kind, ...fields, start, end };
  }

  function logic(operator, operands) {
    return operands.length === 1 ? operands[0] : node("logic", { operator, operands }, operands);
  }

  function arithmetic(head, tail) {
    return tail.reduce(
      (left, [operator, right]) =>
        node("arithmetic", { operator, left, right }, [left, right], { start: left.start, end: right.end }),
      head,
    );
  }

  function codePoint(digits, base) {
    const point = parseInt(digits, base);
    if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) {
      error("This escape names no character. Write one outside the basic plane as \\U0001F600.");
    }
    return String.fromCodePoint(point);
  }
}

Start = _ @Expression _

Expression
  = condition:Or branches:(_ "?" _ @Or _ ":" _ @Expression)? {
      if (!branches) return condition;
      const [ifTrue, ifFalse] = branches;
      return node("conditional", { condition, ifTrue, ifFalse }, [condition, ifTrue, ifFalse]);
    }

Or = head:And tail:(_ OrOperator _ @And)* { return logic("||", [head, ...tail]); }

And = head:Not tail:(_ AndOperator _ @Not)* { return logic("&&", [head, ...tail]); }

Not
  = NotWord _ operand:Not { return node("not", { operand }, [operand]); }
  / Relation

Relation
  = head:Sum tail:(_ @RelationOperator _ @Sum)* {
      if (tail.length === 0) return head;
      const operands = [head, ...tail.map(([, operand]) => operand)];
      return node("relation", { operators: tail.map(([operator]) => operator), operands }, operands);
    }

Sum = head:Product tail:(_ @SumOperator _ @Product)* { return arithmetic(head, tail); }

Product = head:Unary tail:(_ @ProductOperator _ @Unary)* { return arithmetic(head, tail); }

Unary
  = sign:Sign _ operand:Unary { return node(sign === "!" ? "not" : "negate", { operand }, [operand]); }
  / Member

Member
  = head:Primary steps:(_ @Step)* {
      return steps.reduce(
        (target, { kind, fields, children, end }) =>
          node(kind, { target, ...fields }, [target, ...children], { start: target.start, end }),
        head,
      );
    }

Step
  = Dot _ name:FieldName args:(_ @Arguments)? {
      const { end } = range();
      return args
        ? { kind: "call", fields: { name, args }, children: args, end }
        : { kind: "field", fields: { name }, children: [], end };
    }
  / OpenIndex _ index:Expression _ "]" {
      return { kind: "index", fields: { index }, children: [index], end: range().end };
    }

Primary
  = Literal
  / name:Identifier args:(_ @Arguments)? {
      return args ? node("call", { target: null, name, args }, args) : leaf("name", { name: name.text });
    }
  / OpenGroup _ inner:Expression _ ")" {
      const { start, end } = range();
      return nest({ ...inner, start, end }, [inner]);
    }
  / OpenList _ items:Expressions? _ ","? _ "]" { return node("list", { items: items ?? [] }, items ?? []); }
  / OpenMap _ found:Entries? _ ","? _ "}" {
      const entries = found ?? [];
      return node("map", { entries }, entries.flatMap(({ key, value }) => [key, value]));
    }

Arguments = OpenArguments _ args:Expressions? _ ")" { return args ?? []; }

Expressions = head:Expression tail:(_ "," _ @Expression)* { return [head, ...tail]; }

Entries = head:Entry tail:(_ "," _ @Entry)* { return [head, ...tail]; }

Entry = key:Expression _ ":" _ value:Expression { return { key, value }; }

// Tokens. Their quoted names are what a syntax error lists as expected. The alternatives that
// call error() accept a habit from another language in order to explain it.

OrOperator "an operator"
  = "||" / "or" End
  / ("|" / "OR" End) { error("Write `||` or `or`."); }

AndOperator "an operator"
  = "&&" / "and" End
  / ("&" / "AND" End) { error("Write `&&` or `and`."); }

RelationOperator "an operator"
  = ("===" / "=" ![=<>]) { error("Write `==` to compare."); }
  / ("!==" / "<>") { error("Write `!=` to compare."); }
  / "=<" { error("Write `<=`."); }
  / "=>" { error("Write `>=`. A macro takes its variable first, as in `items.all(item, item > 0)`."); }
  / "is" End { error("Write `== null` or `!= null`."); }
  / "<=" / ">=" / "<" / ">" / "==" / "!="
  / @"in" End
  / "not" End _ "in" End { return "not in"; }

SumOperator "an operator" = [+-]
ProductOperator "an operator" = [*/%]
Dot "an operator" = "."
OpenIndex "an operator" = "["
OpenArguments "an operator" = "("

NotWord "a value" = "not" End
Sign "a value" = [!-]
OpenGroup "a value" = "("
OpenList "a value" = "["
OpenMap "a value" = "{"

Identifier "a value" = !(Keyword End) !(("AND" / "OR") End) @Word

FieldName "a field name"
  = Word
  / "`" text:$[^`\r\n]+ "`" { return { text, start: range().start, end: range().end }; }

Word = [A-Za-z_] [A-Za-z0-9_]* { return { text: text(), start: range().start, end: range().end }; }

Keyword = "and" / "or" / "not" / "in" / "true" / "false" / "null"

End = ![A-Za-z0-9_]

Literal "a value"
  = "true" End { return leaf("literal", { value: true }); }
  / "false" End { return leaf("literal", { value: false }); }
  / "null" End { return leaf("literal", { value: null }); }
  / Number
  / value:String { return leaf("literal", { value }); }

Number
  = digits:$("0" [xX] [0-9a-fA-F]+ / ([0-9]+ ("." [0-9]+)? / "." [0-9]+) ([eE] [+-]? [0-9]+)?)
    suffix:$[A-Za-z0-9_]* {
      if (/^(ms|s|m|h|d)$/.test(suffix)) error(`Write a length of time as duration("${text()}").`);
      if (suffix) error("A number takes no suffix or separator.");
      if (/^0[0-9]/.test(digits)) error("A number has no leading zeros. If this is an id, put it in quotes.");
      return leaf("number", { text: digits });
    }

String
  = ([bB] [rR]? / [rR] [bB]) ["'] { error("There are no bytes: write plain text."); }
  / [rR] @RawString
  / '"""' parts:(!'"""' @(Escape / .))* '"""' { return parts.join(""); }
  / "'''" parts:(!"'''" @(Escape / .))* "'''" { return parts.join(""); }
  / '"' parts:(Escape / $[^"\\\r\n]+)* '"' { return parts.join(""); }
  / "'" parts:(Escape / $[^'\\\r\n]+)* "'" { return parts.join(""); }
  / [rR]? ["'] { error("This text has no closing quote."); }
  / [\u2018\u2019\u201C\u201D] { error("Write a straight quote, \" or '."); }

RawString
  = '"""' @$(!'"""' .)* '"""'
  / "'''" @$(!"'''" .)* "'''"
  / '"' @$[^"\r\n]* '"'
  / "'" @$[^'\r\n]* "'"

Escape
  = "\\" letter:[abfnrtv] { return simpleEscapes[letter]; }
  / "\\" @[\\?"'`]
  / "\\" [xX] digits:$Hex|2| { return codePoint(digits, 16); }
  / "\\u" digits:$Hex|4| { return codePoint(digits, 16); }
  / "\\U" digits:$Hex|8| { return codePoint(digits, 16); }
  / "\\" digits:$([0-3] [0-7] [0-7]) { return codePoint(digits, 8); }
  / "\\" .? { error("This escape is unknown. For a pattern, write raw text such as r\"\\d+\"."); }

Hex = [0-9a-fA-F]

_ "whitespace" = ([ \t\r\n\f]+ / Comment)*

Comment = "//" [^\r\n]* { options.onComment(range()); }
